//! What a receiver makes of one webhook, and how it says so.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    values::ids::{EventId, RunId},
    verify::Rejection,
    webhook::{Acknowledgement, Protocol, Receipt},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub protocol: Protocol,
    /// Known once the body is verified and read.
    pub event: Option<EventRef>,
    pub outcome: Result<Acknowledgement, Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventRef {
    pub event_id: EventId,
    pub run_id: RunId,
}

/// The messages are for the receiver's own log. The sender gets an [`ErrorReply`], which tells less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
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

impl Refusal {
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
    /// The status and body to answer with.
    pub fn reply(&self) -> (u16, Value) {
        match (self.protocol, self.outcome) {
            (Protocol::Notification, Ok(outcome @ Acknowledgement::Accepted)) => {
                (202, json!(Receipt { outcome }))
            }
            (_, Ok(outcome)) => (200, json!(Receipt { outcome })),
            (_, Err(refusal)) => {
                let (status, reply) = refusal.reply();
                (status, json!(reply))
            }
        }
    }
}
