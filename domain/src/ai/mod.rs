//! The AI step: what is sent, how a reply is read, and how a failure is classified.

mod answer_text;
mod assessment;
mod error_code;
mod evidence;
mod failure;
mod lenient_json;
mod options;
mod profile;
mod prompt;
mod prompt_input;
mod quote;
mod response;
mod retry_after;
mod reuse;
mod route;
mod score_answer;

pub use assessment::{AiFailure, Assessment, Evidence, Signal, Usage};
pub use error_code::AiErrorCode;
pub use evidence::checked_evidence;
pub use options::{
    OutputMode, ProfileOptions, ProfileOptions as GenerationOptions, ReasoningEffort, TokenLimitField,
};
pub use profile::{
    AiProfile, ModelName, ProfileDraft, ProfileError, ProfileField, ProfileSpec, ProfileTimeout,
    ProviderKind, ProviderTarget,
};
pub use prompt::{PROMPT_VERSION, evidence_body, score_body};
pub use prompt_input::PromptInput;
pub use response::{MAX_REPLY_BYTES, ModelAnswer, ProviderResponse};
pub use retry_after::retry_after;
pub use reuse::ReuseKey;
pub use route::{ProviderAccess, Route, VKey, route};
pub use score_answer::ScoreAnswer;
