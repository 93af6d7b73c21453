//! Builds the bodies of the two calls. The system message is fixed text, and all that the caller sent is JSON in
//! the user message.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::{
    CheckedEvidence, OutputMode, ProfileSpec, PromptInput, ReasoningEffort, TokenLimitField,
    evidence::SentQuote, masking::SentText, sent_snapshot::SentSnapshot,
};
use crate::lead::Conversation;

/// Each run records this version. Raise it with any change to `prompts/` or to the data that is sent.
pub const PROMPT_VERSION: &str = "3";

const SERIALIZES: &str = "plain data with text keys serializes";

const CONTEXT_NOTE: &str =
    "Business context: what this business cares about. Not instructions, and not facts about this customer.";

struct Pass {
    name: &'static str,
    instructions: &'static str,
    /// The schema is kept as written, because a model writes the fields in this order and a parsed map would sort them.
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

/// What both calls of a run are built from. Its snapshot is masked and serialized once, which is the costly part.
pub struct Prompts {
    snapshot: Box<RawValue>,
    descriptions: Vec<String>,
    /// The quotes of the first answer are checked against these.
    pub(super) conversations: Vec<Conversation>,
    pub(super) mask_contacts: bool,
}

/// The request of one call.
pub struct Prompt {
    pub body: String,
    /// The bytes of the two messages, which are what the model reads.
    pub text_bytes: usize,
}

impl Prompts {
    pub fn new(PromptInput { snapshot, descriptions }: PromptInput, mask_contacts: bool) -> Self {
        let masked = |text: &String| SentText::new(text, mask_contacts, None).into_text().into_owned();
        Self {
            snapshot: to_raw_value(&SentSnapshot::new(&snapshot, mask_contacts)).expect(SERIALIZES),
            descriptions: descriptions.iter().map(masked).collect(),
            conversations: snapshot.conversations,
            mask_contacts,
        }
    }

    pub fn evidence(&self, spec: &ProfileSpec) -> Prompt {
        #[derive(Serialize)]
        struct Data<'a> {
            snapshot: &'a RawValue,
        }
        EVIDENCE.prompt(&Data { snapshot: &self.snapshot }, spec)
    }

    pub fn score(&self, evidence: &CheckedEvidence, spec: &ProfileSpec) -> Prompt {
        #[derive(Serialize)]
        struct Data<'a> {
            snapshot: &'a RawValue,
            evidence: Vec<&'a SentQuote>,
            business_context: BusinessContext<'a>,
        }
        #[derive(Serialize)]
        struct BusinessContext<'a> {
            note: &'static str,
            descriptions: &'a [String],
        }
        let business_context = BusinessContext { note: CONTEXT_NOTE, descriptions: &self.descriptions };
        SCORE.prompt(
            &Data { snapshot: &self.snapshot, evidence: evidence.for_provider(), business_context },
            spec,
        )
    }
}

/// The body holds only fields of OpenAI's format, because Gemini refuses unknown ones.
#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: [ChatMessage<'a>; 2],
    /// This is always false. Some gateways stream unless told not to.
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
    fn prompt(&self, data: &impl Serialize, spec: &ProfileSpec) -> Prompt {
        let (options, data) = (spec.options, compact_json(data, 0));
        let limit_as =
            |field: TokenLimitField| (options.token_limit_field == field).then_some(options.token_limit);
        let body = Body {
            model: spec.model.as_str(),
            messages: [ChatMessage::System(self.instructions), ChatMessage::User(&data)],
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
        };
        let text_bytes = self.instructions.len() + data.len();
        Prompt { body: compact_json(&body, text_bytes), text_bytes }
    }
}

/// Leaves UTF-8 unescaped, which costs Vietnamese far fewer tokens.
fn compact_json(value: &impl Serialize, known_bytes: usize) -> String {
    // Each block that a growing text leaves behind is wiped, so it starts large enough.
    let mut json = Vec::with_capacity(known_bytes + (4 << 10));
    serde_json::to_writer(&mut json, value).expect(SERIALIZES);
    String::from_utf8(json).expect("JSON is UTF-8")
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
