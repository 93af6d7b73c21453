//! The AI step: what is sent, how a reply is read, and what a failure is called.

mod assessment;
mod brief;
mod error_code;
mod evidence;
mod failure;
mod options;
mod profile;
mod prompt;
mod quote;
mod reply;
mod route;
mod verdict;

pub use assessment::{AiFailure, Assessment, Evidence, Signal, Usage};
pub use brief::Brief;
pub use error_code::AiErrorCode;
pub use evidence::checked_evidence;
pub use options::{GenerationOptions, OutputMode, TokenLimitField};
pub use profile::{
    AiProfile, ModelName, ProfileDraft, ProfileError, ProfileField, ProfileSpec, ProfileTimeout, Provider,
    ProviderKind,
};
pub use prompt::{PROMPT_VERSION, evidence_body, score_body};
pub use reply::{Answer, MAX_REPLY_BYTES, Reply};
pub use route::{ProviderAccess, Route, VKey, route};
pub use verdict::Verdict;
