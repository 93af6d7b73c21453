//! The AI step: what is sent, how a reply is read, and what a failure is called.

mod assessment;
mod error_code;

pub use assessment::{AiFailure, Assessment, Evidence, Signal, Usage};
pub use error_code::AiErrorCode;
