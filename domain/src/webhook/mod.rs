//! The notice that a run has ended: its bytes, its signature, and what a receiver's answer means.
//!
//! The two protocols differ in three functions only: [`event_body`], [`Mapping::signed_headers`] and [`classify_response`].

pub mod body;
mod format;
mod mapping;
mod outcome;
mod schedule;
pub mod signature;

pub use body::event_body;
pub use format::{EventFormat, Protocol, ReviewPolicy};
pub use mapping::{
    InvalidKeyId, InvalidSecret, KeyId, MIN_SECRET_CHARS, Mapping, SigningSecret, TEST_ONLY_PREFIX,
    TerminalEventOptions,
};
pub use outcome::{
    ATTEMPT_TIMEOUT, Acknowledgement, AttemptOutcome, DeliveryError, MAX_REPLY_BYTES, Receipt,
    ReceiverResponse, classify_response,
};
pub use schedule::{ATTEMPTS, EventState, InvalidSchedule, NextStep, RetrySchedule};
