//! The options of an AI profile. Most cover what servers disagree on: a call is never retried, so the right
//! setting cannot be found by trial.

use std::{num::NonZeroU32, time::Duration};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

/// The defaults suit OpenAI. A stored profile that lacks an option has its default, except for masking.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProfileOptions {
    pub token_limit_field: TokenLimitField,
    /// The most tokens that one call may produce. A model's hidden reasoning counts against it.
    pub token_limit: u32,
    /// `None` sends no temperature, because some models refuse any temperature but their default.
    pub temperature: Option<f64>,
    pub output_mode: OutputMode,
    /// `None` sends no such field, because models that do not reason refuse it.
    pub reasoning_effort: Option<ReasoningEffort>,
    /// The provider's rate limit, for each key and node. A run makes up to two calls.
    pub calls_per_minute: Option<NonZeroU32>,
    /// Whether phone numbers, e-mail addresses and ID numbers are replaced with placeholders in the prompts. A
    /// profile that was stored without this option never masked, and keeps that meaning.
    #[serde(default)]
    pub mask_contacts: bool,
}

impl ProfileOptions {
    /// Returns the time between calls that `calls_per_minute` asks for, or zero. Calls do not arrive exactly as they
    /// were spaced, so it stays 2% under the limit.
    pub fn call_interval(&self) -> Duration {
        self.calls_per_minute.map_or(Duration::ZERO, |calls| Duration::from_millis(61_200) / calls.get())
    }
}

impl Default for ProfileOptions {
    fn default() -> Self {
        Self {
            token_limit_field: TokenLimitField::MaxCompletionTokens,
            token_limit: 4096,
            temperature: None,
            output_mode: OutputMode::JsonSchema,
            reasoning_effort: None,
            calls_per_minute: None,
            mask_contacts: true,
        }
    }
}

/// OpenAI's reasoning models refuse `max_tokens`, and Ollama has ignored `max_completion_tokens`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TokenLimitField {
    MaxCompletionTokens,
    MaxTokens,
}

/// What `response_format` asks for. The prompts describe the answer's shape in every mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OutputMode {
    JsonSchema,
    JsonObject,
    None,
}

/// How long a reasoning model thinks before it answers. Each model accepts only some of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ReasoningEffort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_stored_by_the_first_release_still_read() {
        let stored = r#"{"token_limit_field":"max_tokens","token_limit":4096,"temperature":null,"output_mode":"json_schema"}"#;
        let expected = ProfileOptions {
            token_limit_field: TokenLimitField::MaxTokens,
            mask_contacts: false,
            ..Default::default()
        };
        assert_eq!(serde_json::from_str::<ProfileOptions>(stored).unwrap(), expected);
    }
}
