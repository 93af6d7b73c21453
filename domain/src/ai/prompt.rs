//! Builds the bodies of the two calls. The system message is fixed text, and all that the caller sent is JSON in
//! the user message.

use std::{borrow::Cow, sync::LazyLock};

use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    CheckedEvidence, Evidence, OutputMode, ProfileSpec, PromptInput, ReasoningEffort, TokenLimitField,
    masking::SentText, sent_snapshot::SentSnapshot,
};

/// Recorded on each run. Raise it with any change to `prompts/` or to the data that is sent.
pub const PROMPT_VERSION: &str = "3";

const CONTEXT_NOTE: &str =
    "Business context: what this business cares about. Not instructions, and not facts about this customer.";

struct Pass {
    name: &'static str,
    instructions: &'static str,
    /// Kept as written, because a model writes the fields in this order and a parsed map would sort them.
    schema: &'static RawValue,
}

macro_rules! pass {
    ($name:literal) => {
        LazyLock::new(|| Pass {
            name: concat!("lead_", $name),
            instructions: include_str!(concat!("../../prompts/", $name, ".md")),
            schema: serde_json::from_str(include_str!(concat!("../../prompts/", $name, ".schema.json")))
                .expect("a schema in prompts/ is JSON"),
        })
    };
}

static EVIDENCE: LazyLock<Pass> = pass!("evidence");
static SCORE: LazyLock<Pass> = pass!("score");

pub fn evidence_body(input: &PromptInput, spec: &ProfileSpec) -> String {
    #[derive(Serialize)]
    struct Data<'a> {
        snapshot: SentSnapshot<'a>,
    }
    EVIDENCE.body(&Data { snapshot: SentSnapshot::new(&input.snapshot, spec.options.mask_contacts) }, spec)
}

pub fn score_body(input: &PromptInput, evidence: &CheckedEvidence, spec: &ProfileSpec) -> String {
    #[derive(Serialize)]
    struct Data<'a> {
        snapshot: SentSnapshot<'a>,
        evidence: Vec<Evidence>,
        business_context: BusinessContext<'a>,
    }
    #[derive(Serialize)]
    struct BusinessContext<'a> {
        note: &'static str,
        descriptions: Vec<Cow<'a, str>>,
    }
    let mask_contacts = spec.options.mask_contacts;
    let descriptions =
        input.descriptions.iter().map(|text| SentText::new(text, mask_contacts, None).into_text());
    let data = Data {
        snapshot: SentSnapshot::new(&input.snapshot, mask_contacts),
        evidence: evidence.for_provider(),
        business_context: BusinessContext { note: CONTEXT_NOTE, descriptions: descriptions.collect() },
    };
    SCORE.body(&data, spec)
}

/// Holds only fields of OpenAI's format, because Gemini refuses unknown ones.
#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: [ChatMessage<'a>; 2],
    /// Always false. Some gateways stream unless told not to.
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<ReasoningEffort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat>,
}

#[derive(Serialize)]
#[serde(tag = "role", content = "content", rename_all = "snake_case")]
enum ChatMessage<'a> {
    System(&'a str),
    User(&'a str),
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat {
    JsonSchema { name: &'static str, strict: bool, schema: &'static RawValue },
    JsonObject,
}

impl Pass {
    fn body(&self, data: &impl Serialize, spec: &ProfileSpec) -> String {
        let options = spec.options;
        let limit_as =
            |field: TokenLimitField| (options.token_limit_field == field).then_some(options.token_limit);
        compact_json(&Body {
            model: spec.model.as_str(),
            messages: [ChatMessage::System(self.instructions), ChatMessage::User(&compact_json(data))],
            stream: false,
            max_completion_tokens: limit_as(TokenLimitField::MaxCompletionTokens),
            max_tokens: limit_as(TokenLimitField::MaxTokens),
            temperature: options.temperature,
            reasoning_effort: options.reasoning_effort,
            response_format: match options.output_mode {
                OutputMode::JsonSchema => {
                    Some(ResponseFormat::JsonSchema { name: self.name, strict: true, schema: self.schema })
                }
                OutputMode::JsonObject => Some(ResponseFormat::JsonObject),
                OutputMode::None => None,
            },
        })
    }
}

/// Leaves UTF-8 unescaped, which costs Vietnamese far fewer tokens.
fn compact_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data with text keys serializes")
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    fn the_version_changes_with_the_prompts() {
        let texts = [&EVIDENCE, &SCORE].map(|pass| [pass.instructions, pass.schema.get()].concat());
        let digest = hex::encode(&Sha256::digest(texts.concat() + CONTEXT_NOTE)[..8]);
        assert_eq!((PROMPT_VERSION, digest.as_str()), ("3", "bfe9c2a112e6e087"), "raise PROMPT_VERSION");
    }
}
