//! The AI step: what is sent, how a reply is read, and what a failure is called.

mod assessment;
mod error_code;
mod options;
mod profile;
mod route;

pub use assessment::{AiFailure, Assessment, Evidence, Signal, Usage};
pub use error_code::AiErrorCode;
pub use options::{GenerationOptions, OutputMode, TokenLimitField};
pub use profile::{
    AiProfile, ModelName, ProfileDraft, ProfileError, ProfileField, ProfileSpec, ProfileTimeout, Provider,
    ProviderKind,
};
pub use route::{ProviderAccess, Route, VKey, route};
