//! The notice that a run has ended: its bytes, its signature, and what a receiver's answer means.
//!
//! The two protocols differ in three functions only: [`event_body`], [`Mapping::signed_headers`] and [`judge`].

pub mod body;
mod format;
mod mapping;
mod schedule;
pub mod signature;
mod verdict;

pub use body::event_body;
pub use format::{EventFormat, Protocol, ReviewPolicy};
pub use mapping::{
    Dialect, InvalidKeyId, InvalidSecret, KeyId, MIN_SECRET_CHARS, Mapping, SigningSecret, TEST_ONLY_PREFIX,
};
pub use schedule::{ATTEMPTS, EventState, InvalidSchedule, NextStep, RetrySchedule};
pub use verdict::{
    ATTEMPT_TIMEOUT, Acknowledgement, Answer, DeliveryError, MAX_REPLY_BYTES, Receipt, Verdict, judge,
};
