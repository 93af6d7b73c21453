//! The AI step: what is sent, how a reply is read, and how a failure is classified.

mod answer_text;
mod assessment;
mod error_code;
mod evidence;
mod failure;
mod failure_cause;
mod lenient_json;
mod masking;
mod options;
mod profile;
mod prompt;
mod prompt_input;
mod prompt_size;
mod quote;
mod quote_edges;
mod redact;
mod response;
mod retry_after;
mod reuse;
mod route;
mod score_answer;
mod sent_snapshot;

pub use assessment::{AiFailure, Assessment, Evidence, Signal, Usage};
pub use error_code::AiErrorCode;
pub use evidence::CheckedEvidence;
pub use failure_cause::FailureCause;
pub use options::{OutputMode, ProfileOptions, ReasoningEffort, TokenLimitField};
pub use profile::{
    AiProfile, ModelName, ProfileDraft, ProfileError, ProfileField, ProfileSpec, ProfileTimeout,
    ProviderKind, ProviderTarget,
};
pub use prompt::{PROMPT_VERSION, Prompt, Prompts};
pub use prompt_input::PromptInput;
pub use prompt_size::PromptSize;
pub use redact::redact;
pub use response::{MAX_REPLY_BYTES, ModelAnswer, ProviderResponse};
pub use retry_after::retry_after;
pub use reuse::ReuseKey;
pub use route::{ProviderAccess, Route, VKey, route};
pub use score_answer::ScoreAnswer;
