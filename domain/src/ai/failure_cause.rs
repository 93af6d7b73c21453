//! What exactly went wrong in an AI step. A result has only the [`AiErrorCode`]; a dry run shows the cause.

use serde::{Deserialize, Serialize};

use super::AiErrorCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCause {
    /// The run waited a whole timeout for a slot.
    SlotsBusy,
    /// The run waited a whole timeout for the profile's own `--calls-per-minute`.
    OwnPace,
    /// The run waited a whole timeout for a key that an earlier 429 had slowed.
    KeyPaused,
    /// The provider had been failing and no slot was free, so the run made no call.
    ProviderFailing,
    /// The connection could not be made, or broke before a reply.
    Unreachable,
    /// The timeout ran out before any reply.
    NoReply,
    /// The reply's headers came, and the timeout ran out during its body.
    HungAfterHeaders,
    /// The connection broke during the reply's body.
    ConnectionLost,
    /// The provider answered with an error or a refusal.
    Reported(AiErrorCode),
    /// The reply is not a chat completion. It may be a web page.
    NotACompletion,
    ReplyTooLarge,
    /// The model was stopped at the token limit.
    TokenLimit,
    /// The model's text holds no JSON answer, or two different ones.
    NoJson,
    /// The model's JSON lacks a field that was asked for.
    WrongShape,
    /// The score or the confidence is not on the scale of 0 to 100.
    OutOfRange,
    /// The server dropped part of the prompt and answered the rest.
    PromptCut,
}

impl FailureCause {
    pub fn code(self) -> AiErrorCode {
        match self {
            Self::SlotsBusy | Self::ProviderFailing | Self::Unreachable | Self::ConnectionLost => {
                AiErrorCode::AiUnavailable
            }
            Self::OwnPace | Self::KeyPaused => AiErrorCode::AiRateLimited,
            Self::NoReply | Self::HungAfterHeaders => AiErrorCode::AiTimeout,
            Self::Reported(code) => code,
            Self::NotACompletion
            | Self::ReplyTooLarge
            | Self::TokenLimit
            | Self::NoJson
            | Self::WrongShape
            | Self::OutOfRange => AiErrorCode::AiInvalidResponse,
            Self::PromptCut => AiErrorCode::AiContextTooLong,
        }
    }

    /// Says what happened and what an operator should do, in the names of the command line.
    pub fn hint(self) -> &'static str {
        match self {
            Self::SlotsBusy => "Every AI slot stayed busy. Raise AI_PLATFORM_AI_CONCURRENCY.",
            Self::OwnPace => {
                "The profile's own pace held the run back. Raise --calls-per-minute or --timeout."
            }
            Self::HungAfterHeaders => {
                "The provider began its reply and did not finish it. Raise --timeout, or choose a faster model."
            }
            Self::ConnectionLost => {
                "The connection broke during the reply. Check the time limits of any proxy before the provider."
            }
            Self::NotACompletion => {
                "The reply is not a chat completion. Check the base URL (most end in /v1)."
            }
            Self::ReplyTooLarge => "The reply is over 1 MiB. Lower --token-limit, and check the base URL.",
            Self::TokenLimit => "The answer was cut off. Raise --token-limit, or lower --reasoning-effort.",
            Self::NoJson | Self::WrongShape => {
                "The model did not answer with the JSON asked for. Use --output-mode json_schema, or a stronger model."
            }
            Self::OutOfRange => "The model's score or confidence is not from 0 to 100. Try a stronger model.",
            Self::PromptCut => {
                "The server dropped part of the prompt. Enlarge its context (OLLAMA_CONTEXT_LENGTH in Ollama)."
            }
            Self::KeyPaused
            | Self::ProviderFailing
            | Self::Unreachable
            | Self::NoReply
            | Self::Reported(_) => self.code().hint(),
        }
    }
}
