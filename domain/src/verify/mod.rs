//! Checks that a webhook came from leadscore, recently and unchanged.
//!
//! Call [`notification`] or [`terminal_event`] on the raw bytes of the body, before any parsing. Delivery is at
//! least once, so a receiver still has to recognise an `event_id` that it has seen.
//!
//! ```
//! use std::time::{Duration, SystemTime};
//!
//! use leadscore_domain::verify::{self, Key, Rejection};
//!
//! let keys = [Key::new("0123456789abcdef0123456789abcdef")?];
//! let header = |name: &str| match name {
//!     "X-Webhook-Timestamp" => Some("2026-09-30T08:00:05Z"),
//!     "X-Webhook-Signature" => Some("sha256=3edf81e69118acfd6b92a75a4d0108393a498ebaf9696cd1a10d705d4e8b4b15"),
//!     _ => None,
//! };
//! let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1790755205); // A receiver passes `SystemTime::now()`.
//!
//! assert_eq!(verify::notification(&keys, header, b"{}", now), Ok(()));
//! assert_eq!(verify::notification(&keys, header, b"{ }", now), Err(Rejection::BadSignature));
//! # Ok::<(), verify::ShortSecret>(())
//! ```
#![warn(missing_docs)]

mod key;
#[cfg(test)]
mod tests;

use std::time::{Duration, SystemTime};

use chrono::DateTime;
use subtle::ConstantTimeEq;

pub use self::key::{Key, ShortSecret};
use crate::webhook::signature;

/// No event is larger. Stop reading a request's body beyond this size.
pub const MAX_BODY_BYTES: usize = 8192;
/// How far a webhook's timestamp may be from the receiver's clock, either way.
pub const TOLERANCE: Duration = Duration::from_secs(300);

/// Why a webhook must not be trusted. Safe to log: it holds nothing from the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The body is over [`MAX_BODY_BYTES`].
    #[error("the body is over {MAX_BODY_BYTES} bytes")]
    TooLarge,
    /// The header of this name is missing or malformed.
    #[error("the header {0} is missing or malformed")]
    BadHeader(&'static str),
    /// The timestamp is further than [`TOLERANCE`] from now.
    #[error("the timestamp is more than {} s from this machine's clock", TOLERANCE.as_secs())]
    NotFresh,
    /// No key is in force or, for a terminal event, none with the id that it names.
    #[error("the signing key is unknown or has expired")]
    UnknownKey,
    /// The body or a signed header was changed, or it was signed with another secret.
    #[error("the signature does not match")]
    BadSignature,
    /// The signature is good, but the body is not a JSON object with the `event_id` of the header.
    #[error("the body is not the event that the headers name")]
    WrongEvent,
}

/// Verifies a webhook of the `notification` protocol against every key in force.
///
/// `header` looks up a request header by name, without regard to case.
///
/// # Errors
///
/// Checks the size, the timestamp and the signature in that order, and returns the first fault.
pub fn notification<'a>(
    keys: &[Key],
    header: impl Fn(&str) -> Option<&'a str>,
    body: &[u8],
    now: SystemTime,
) -> Result<(), Rejection> {
    use signature::notification::{SIGNATURE, TIMESTAMP, sign};

    check_size(body)?;
    let header = |name| header(name).ok_or(Rejection::BadHeader(name));
    let timestamp = header(TIMESTAMP)?;
    let sent = DateTime::parse_from_rfc3339(timestamp).map_err(|_| Rejection::BadHeader(TIMESTAMP))?;
    check_freshness(sent.timestamp(), now)?;
    let keys = keys.iter().filter(|key| key.is_in_force(now));
    check_signature(header(SIGNATURE)?, keys.map(|key| sign(key.secret(), timestamp, body)))
}

/// Verifies a webhook of the `terminal-event` protocol against the key that it names.
///
/// `header` looks up a request header by name, without regard to case.
///
/// # Errors
///
/// Checks the size, the timestamp, the signature and the event id in that order, and returns the first fault.
pub fn terminal_event<'a>(
    keys: &[Key],
    header: impl Fn(&str) -> Option<&'a str>,
    body: &[u8],
    now: SystemTime,
) -> Result<(), Rejection> {
    use signature::terminal_event::{ID, KEY_ID, SIGNATURE, TIMESTAMP, sign};

    check_size(body)?;
    let header = |name| header(name).ok_or(Rejection::BadHeader(name));
    let timestamp = header(TIMESTAMP)?;
    check_freshness(timestamp.parse().map_err(|_| Rejection::BadHeader(TIMESTAMP))?, now)?;
    let (id, key_id) = (header(ID)?, header(KEY_ID)?);
    let keys = keys.iter().filter(|key| key.is_in_force(now) && key.has_id(key_id));
    check_signature(header(SIGNATURE)?, keys.map(|key| sign(key.secret(), id, timestamp, body)))?;
    match serde_json::from_slice::<serde_json::Value>(body) {
        Ok(event) if event["event_id"] == id => Ok(()),
        _ => Err(Rejection::WrongEvent),
    }
}

fn check_size(body: &[u8]) -> Result<(), Rejection> {
    if body.len() <= MAX_BODY_BYTES { Ok(()) } else { Err(Rejection::TooLarge) }
}

fn check_freshness(sent_unix_seconds: i64, now: SystemTime) -> Result<(), Rejection> {
    let now = now.duration_since(SystemTime::UNIX_EPOCH).map_err(|_| Rejection::NotFresh)?;
    let apart = i128::from(sent_unix_seconds).abs_diff(now.as_secs().into());
    if apart <= TOLERANCE.as_secs().into() { Ok(()) } else { Err(Rejection::NotFresh) }
}

fn check_signature(given: &str, expected: impl Iterator<Item = String>) -> Result<(), Rejection> {
    let matches = expected.map(|expected| expected.as_bytes().ct_eq(given.as_bytes()));
    let any = matches.reduce(|a, b| a | b).ok_or(Rejection::UnknownKey)?;
    if any.into() { Ok(()) } else { Err(Rejection::BadSignature) }
}
