//! The receiver's decision about one webhook, and the HTTP reply for it.

use domain::{
    values::ids::{EventId, RunId},
    verify::Rejection,
    webhook::{Acknowledgement, Protocol, Receipt},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub protocol: Protocol,
    /// The event, or `None` if the body could not be verified or parsed.
    pub event: Option<EventRef>,
    pub outcome: Result<Acknowledgement, ReceiveError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventRef {
    pub event_id: EventId,
    pub run_id: RunId,
}

/// The messages are for the receiver's own log. The sender gets an [`ErrorReply`], which tells less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReceiveError {
    #[error(transparent)]
    Unverified(#[from] Rejection),
    #[error("the body does not follow the event's schema")]
    Malformed,
    #[error("the app or tenant is not on the allowlist")]
    NotAllowed,
    #[error("an earlier notification has this event id with another body, or this request with another run")]
    Conflict,
}

/// The body of a receiver's refusal. The sender decides by the status alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ErrorReply {
    /// For programs. A 404 is always `subscriber_tenant_unavailable`.
    pub error_code: &'static str,
    /// For people.
    pub detail: &'static str,
}

impl ReceiveError {
    pub fn reply(self) -> (u16, ErrorReply) {
        let (status, error_code, detail) = match self {
            Self::Unverified(Rejection::TooLarge) => (413, "payload_too_large", "Webhook body is too large"),
            Self::Unverified(Rejection::WrongEvent) | Self::Malformed => {
                (400, "invalid_event", "Webhook body is not a valid event")
            }
            Self::Unverified(_) => (401, "authentication_failed", "Webhook could not be authenticated"),
            Self::NotAllowed => {
                (404, "subscriber_tenant_unavailable", "Webhook destination is not available")
            }
            Self::Conflict => (409, "event_conflict", "Webhook contradicts an earlier one"),
        };
        (status, ErrorReply { error_code, detail })
    }
}

impl Decision {
    /// Returns the status and body to answer with.
    pub fn reply(&self) -> (u16, Value) {
        match (self.protocol, self.outcome) {
            (Protocol::Notification, Ok(outcome @ Acknowledgement::Accepted)) => {
                (202, json!(Receipt { outcome }))
            }
            (_, Ok(outcome)) => (200, json!(Receipt { outcome })),
            (_, Err(error)) => {
                let (status, reply) = error.reply();
                (status, json!(reply))
            }
        }
    }
}
