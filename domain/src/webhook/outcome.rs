//! What a receiver's answer means for its event.

use std::time::Duration;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

use super::Protocol;

/// The time that one attempt has, from connecting to the end of the reply.
pub const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(10);
/// How much of a reply is read. An acknowledgement takes about 30 bytes.
pub const MAX_REPLY_BYTES: usize = 4096;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// The receiver's response to one attempt, or the reason why there was none.
#[derive(Clone, Copy)]
pub enum ReceiverResponse<'a> {
    Http { status: u16, retry_after: Option<&'a str>, body: &'a [u8] },
    Timeout,
    Unreachable,
}

/// The body of a 200 from a `terminal-event` receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub outcome: Acknowledgement,
}

/// What the receiver did with an event. Each of these ends its delivery.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, EnumIter, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(inline)]
pub enum Acknowledgement {
    Accepted,
    Duplicate,
    Stale,
    OrderingConflict,
}

/// Why an attempt failed. Only this and the HTTP status are stored, never the receiver's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryError {
    Timeout,
    /// DNS, TCP or TLS failed, or the connection broke.
    Unreachable,
    /// The receiver answered 408 or 429.
    ReceiverBusy,
    /// The receiver answered with any other 4xx, or with a redirect.
    ReceiverClientError,
    ReceiverServerError,
    /// A 2xx that is not a `terminal-event` acknowledgement.
    InvalidAcknowledgement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptOutcome {
    Delivered(Option<Acknowledgement>),
    Retry {
        error: DeliveryError,
        retry_after: Option<Duration>,
    },
    /// Sending it again would get the same answer.
    Refused(DeliveryError),
}

pub fn classify_response(protocol: Protocol, answer: ReceiverResponse, now: DateTime<Utc>) -> AttemptOutcome {
    use DeliveryError::*;

    let retry = |error| AttemptOutcome::Retry { error, retry_after: None };
    let (status, retry_after, body) = match answer {
        ReceiverResponse::Http { status, retry_after, body } => (status, retry_after, body),
        ReceiverResponse::Timeout => return retry(Timeout),
        ReceiverResponse::Unreachable => return retry(Unreachable),
    };
    let retry_after = retry_after.and_then(|header| parse_retry_after(header, now));
    match (protocol, status) {
        (Protocol::Notification, 200..=299) => AttemptOutcome::Delivered(None),
        (Protocol::TerminalEvent, 200..=299) => match acknowledgement(body) {
            Some(outcome) if status == 200 => AttemptOutcome::Delivered(Some(outcome)),
            _ => retry(InvalidAcknowledgement),
        },
        (_, 408) => retry(ReceiverBusy),
        (_, 429) => AttemptOutcome::Retry { error: ReceiverBusy, retry_after },
        (_, 503) => AttemptOutcome::Retry { error: ReceiverServerError, retry_after },
        (Protocol::Notification, 300..=499) => retry(ReceiverClientError),
        (Protocol::TerminalEvent, 300..=499) => AttemptOutcome::Refused(ReceiverClientError),
        _ => retry(ReceiverServerError),
    }
}

/// Reads the body by hand, because a derived `Deserialize` would also take `["accepted"]` for a [`Receipt`].
fn acknowledgement(body: &[u8]) -> Option<Acknowledgement> {
    let reply: serde_json::Value =
        serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)).ok()?;
    let outcome = reply.get("outcome").filter(|outcome| outcome.is_string())?;
    Acknowledgement::deserialize(outcome).ok()
}

/// Reads `Retry-After`, which is seconds or an HTTP date.
fn parse_retry_after(header: &str, now: DateTime<Utc>) -> Option<Duration> {
    let header = header.trim();
    let wait = if !header.is_empty() && header.bytes().all(|byte| byte.is_ascii_digit()) {
        Duration::from_secs(header.parse().unwrap_or(u64::MAX))
    } else {
        (DateTime::parse_from_rfc2822(header).ok()?.to_utc() - now).to_std().ok()?
    };
    Some(wait.min(MAX_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::{DeliveryError::*, Protocol::*, *};

    fn outcome(protocol: Protocol, status: u16, retry_after: Option<&str>, body: &str) -> AttemptOutcome {
        let now = "2026-09-30T08:00:00Z".parse().unwrap();
        classify_response(
            protocol,
            ReceiverResponse::Http { status, retry_after, body: body.as_bytes() },
            now,
        )
    }

    fn retry(error: DeliveryError) -> AttemptOutcome {
        AttemptOutcome::Retry { error, retry_after: None }
    }

    #[test]
    fn a_notification_is_delivered_by_any_2xx_and_never_refused() {
        for status in 100..=999 {
            match outcome(Notification, status, None, "") {
                AttemptOutcome::Delivered(None) => assert_eq!(status / 100, 2),
                AttemptOutcome::Retry { .. } => assert_ne!(status / 100, 2),
                other => panic!("{status} gave {other:?}"),
            }
        }
    }

    #[test]
    fn a_terminal_event_needs_a_200_with_a_known_outcome() {
        let stale = r#"{"outcome": "stale", "detail": "accepted"}"#;
        assert_eq!(
            outcome(TerminalEvent, 200, None, stale),
            AttemptOutcome::Delivered(Some(Acknowledgement::Stale))
        );
        assert_eq!(
            outcome(TerminalEvent, 200, None, &format!("\u{feff}{stale}")),
            outcome(TerminalEvent, 200, None, stale)
        );
        assert_eq!(outcome(TerminalEvent, 202, None, stale), retry(InvalidAcknowledgement));
        for body in
            ["", "accepted", r#"["accepted"]"#, r#"{"outcome":"ok"}"#, r#"{"outcome":{"stale":null}}"#]
        {
            assert_eq!(outcome(TerminalEvent, 200, None, body), retry(InvalidAcknowledgement), "{body}");
        }
    }

    #[test]
    fn a_terminal_event_is_refused_by_redirects_and_lasting_client_errors() {
        for status in 300..=599 {
            let expected = match status {
                408 | 429 => retry(ReceiverBusy),
                500.. => retry(ReceiverServerError),
                _ => AttemptOutcome::Refused(ReceiverClientError),
            };
            assert_eq!(
                outcome(TerminalEvent, status, None, r#"{"outcome":"accepted"}"#),
                expected,
                "{status}"
            );
        }
    }

    #[test]
    fn retry_after_counts_on_429_and_503_up_to_an_hour() {
        let seconds = |status, header| match outcome(Notification, status, Some(header), "") {
            AttemptOutcome::Retry { retry_after, .. } => retry_after.map(|wait| wait.as_secs()),
            other => panic!("{other:?}"),
        };
        assert_eq!(seconds(429, " 120 "), Some(120));
        assert_eq!(seconds(503, "Wed, 30 Sep 2026 08:01:30 GMT"), Some(90));
        assert_eq!(seconds(500, "120"), None);
        for absurd in ["3601", "99999999999999999999999", "Fri, 31 Dec 9999 23:59:59 GMT"] {
            assert_eq!(seconds(429, absurd), Some(3600), "{absurd}");
        }
        for useless in ["", "-5", "soon", "Wed, 30 Sep 2026 07:00:00 GMT"] {
            assert_eq!(seconds(429, useless), None, "{useless}");
        }
    }
}
