//! The parts of a request that servers disagree on. A call is never retried, so they cannot be found by trial.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

/// The defaults suit OpenAI.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GenerationOptions {
    pub token_limit_field: TokenLimitField,
    /// For each call. A model's hidden reasoning counts against it.
    pub token_limit: u32,
    /// `None` sends none: some models refuse any but their own.
    pub temperature: Option<f64>,
    pub output_mode: OutputMode,
}

impl Default for GenerationOptions {
    fn default() -> Self {
        Self {
            token_limit_field: TokenLimitField::MaxCompletionTokens,
            token_limit: 4096,
            temperature: None,
            output_mode: OutputMode::JsonSchema,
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
