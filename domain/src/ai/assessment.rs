//! The outcome of a run's two AI calls.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::AiErrorCode;
use crate::values::{ids::ItemId, score::Score};

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub score: Score,
    /// The model's own estimate, from 0 to 1.
    pub confidence: f64,
    pub reasoning: String,
    pub evidence: Vec<Evidence>,
    pub usage: Option<Usage>,
    pub prompt_version: &'static str,
}

/// Why the AI step failed, and the tokens that it used before it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AiFailure {
    pub code: AiErrorCode,
    pub usage: Option<Usage>,
    /// This is `None` if no provider was called.
    pub prompt_version: Option<&'static str>,
}

impl AiFailure {
    pub fn without_a_call(code: AiErrorCode) -> Self {
        Self { code, usage: None, prompt_version: None }
    }
}

/// A quote that was found in the message it names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub conversation_id: ItemId,
    pub message_id: ItemId,
    pub quote: String,
    pub signal: Signal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Signal {
    Positive,
    Negative,
    Neutral,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl Usage {
    /// Adds up the tokens of two calls. Returns `None` if neither reported any.
    pub fn sum(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|first, second| Self {
            prompt_tokens: first.prompt_tokens.saturating_add(second.prompt_tokens),
            completion_tokens: first.completion_tokens.saturating_add(second.completion_tokens),
        })
    }
}
