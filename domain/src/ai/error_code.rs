//! The reasons for a fallback.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AiErrorCode {
    AiNotConfigured,
    AiVkeyMissing,
    AiAuthFailed,
    AiQuotaExceeded,
    AiRateLimited,
    AiContextTooLong,
    AiRequestRejected,
    AiTimeout,
    AiUnavailable,
    AiRefused,
    AiInvalidResponse,
}

impl AiErrorCode {
    /// Says what an operator should do about this fallback.
    pub fn hint(self) -> &'static str {
        match self {
            Self::AiNotConfigured => {
                "Activate an AI profile. aihub also needs AI_PLATFORM_AIHUB_URL, and production needs an https URL."
            }
            Self::AiVkeyMissing => "aihub needs the caller's V-Key, which a request sends as X-Tenant-VKey.",
            Self::AiAuthFailed => {
                "The provider refused the key. For aihub, check the V-Key; otherwise check that \
                 AI_PLATFORM_PROVIDER_KEYS maps exactly the profile's URL to a valid key."
            }
            Self::AiQuotaExceeded => "The key's budget is spent. Raise it at the provider.",
            Self::AiRateLimited => {
                "Create a profile that states the key's rate limit with --calls-per-minute, or raise the limit at \
                 the provider. Azure counts --token-limit against its tokens per minute, so lower that there."
            }
            Self::AiContextTooLong => {
                "Choose a model with a larger context (OLLAMA_CONTEXT_LENGTH in Ollama) or a lower --token-limit, or \
                 send fewer messages."
            }
            Self::AiRequestRejected => {
                "Check the model's name and the base URL (most end in /v1). Then try another --output-mode or \
                 --token-limit-field, or no --temperature or --reasoning-effort."
            }
            Self::AiTimeout => "Create a profile with a longer --timeout, or with a faster model.",
            Self::AiUnavailable => {
                "Check that the provider is up and reachable from here. A proxy needs AI_PLATFORM_OUTBOUND_PROXY, \
                 and a private CA needs SSL_CERT_FILE."
            }
            Self::AiRefused => {
                "The model or a content filter refused this lead. If many are, try another model."
            }
            Self::AiInvalidResponse => {
                "The answer was cut off or was not the JSON asked for. Raise --token-limit, lower \
                 --reasoning-effort, use --output-mode json_schema, or try a stronger model."
            }
        }
    }
}
