//! The AI step: what is sent, how a reply is read, and what a failure is called.

mod assessment;
mod error_code;
mod evidence;
mod failure;
mod options;
mod profile;
mod prompt;
mod prompt_input;
mod quote;
mod response;
mod route;
mod score_answer;

pub use assessment::{AiFailure, Assessment, Evidence, Signal, Usage};
pub use error_code::AiErrorCode;
pub use evidence::checked_evidence;
pub use options::{GenerationOptions, OutputMode, TokenLimitField};
pub use profile::{
    AiProfile, ModelName, ProfileDraft, ProfileError, ProfileField, ProfileSpec, ProfileTimeout,
    ProviderKind, ProviderTarget,
};
pub use prompt::{PROMPT_VERSION, evidence_body, score_body};
pub use prompt_input::PromptInput;
pub use response::{MAX_REPLY_BYTES, ModelAnswer, ProviderResponse};
pub use route::{ProviderAccess, Route, VKey, route};
pub use score_answer::ScoreAnswer;
