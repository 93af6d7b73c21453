//! Reads a chat completion down to the JSON that the model answered with.

use std::{borrow::Cow, time::Duration};

use serde_json::Value;

use super::{
    AiErrorCode::{AiRefused, AiUnavailable},
    FailureCause::{self, *},
    Usage, answer_text, failure, lenient_json,
    retry_after::retry_delay,
};

pub const MAX_REPLY_BYTES: usize = 1024 * 1024;

/// An object under a key that holds one of these words is not the model's answer.
const DRAFT_WORDS: [&str; 6] = ["draft", "think", "thought", "analysis", "example", "scratch"];

/// The outcome of one call. A failed call may still have cost tokens.
pub struct ProviderResponse {
    pub answer: Result<ModelAnswer, FailureCause>,
    pub usage: Option<Usage>,
    /// The prompt's tokens that came from a cache. Some servers leave them out of `usage`.
    pub cached_tokens: u64,
    /// The wait that an error's body asks for.
    pub retry_after: Option<Duration>,
}

/// The model's JSON, not yet checked. It has no `Debug`, as it holds customers' words and may echo a key.
pub struct ModelAnswer(pub(super) Value);

impl ModelAnswer {
    /// Returns the unchecked items of a first call's answer. Without an enforced schema, some models give the
    /// bare list.
    pub fn quotes(&self) -> Option<&[Value]> {
        let list = self.object_with("evidence").map_or(&self.0, |object| &object["evidence"]);
        list.as_array().map(Vec::as_slice)
    }

    /// Returns the only object that has `field`. Gateways that imitate a schema with a tool call wrap it in another.
    pub(super) fn object_with(&self, field: &str) -> Option<&Value> {
        let (mut found, mut unvisited) = (Vec::new(), vec![&self.0]);
        while let Some(value) = unvisited.pop() {
            match value {
                Value::Object(object) if object.contains_key(field) => found.push(value),
                Value::Object(object) => {
                    let is_draft =
                        |key: &str| DRAFT_WORDS.iter().any(|word| key.to_lowercase().contains(word));
                    unvisited.extend(object.iter().filter(|(key, _)| !is_draft(key)).map(|(_, value)| value));
                }
                Value::Array(items) => unvisited.extend(items),
                _ => {}
            }
        }
        found.dedup();
        found.pop().filter(|_| found.is_empty())
    }
}

impl ProviderResponse {
    pub fn read(status: u16, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body);
        let body = lenient_json::parse(&text).unwrap_or_default();
        let answer = if (200..300).contains(&status) {
            answer_in(&body)
        } else {
            Err(Reported(failure::of_status(status, &body)))
        };
        let usage = &body["usage"];
        let cached = [&usage["prompt_tokens_details"]["cached_tokens"], &usage["cache_read_input_tokens"]];
        Self {
            retry_after: matches!(answer, Err(Reported(_))).then(|| retry_delay(&text)).flatten(),
            answer,
            usage: usage_in(usage),
            cached_tokens: cached.into_iter().filter_map(Value::as_u64).max().unwrap_or(0),
        }
    }
}

fn answer_in(body: &Value) -> Result<ModelAnswer, FailureCause> {
    let choice = &body["choices"][0];
    if let Some(error) = failure::error_in(body).or(failure::error_in(choice)) {
        return Err(Reported(failure::of_embedded(error)));
    }
    let message = &choice["message"];
    match choice["finish_reason"].as_str().unwrap_or_default() {
        reason if reason.starts_with("content_filter") || is_refusal(message) => Err(Reported(AiRefused)),
        "error" | "insufficient_system_resource" => Err(Reported(AiUnavailable)),
        "length" => Err(TokenLimit),
        _ if !message.is_object() => Err(NotACompletion),
        _ => answer_text::json_in(&text_of(&message["content"])).map(ModelAnswer).ok_or(NoJson),
    }
}

fn is_refusal(message: &Value) -> bool {
    message["refusal"].as_str().is_some_and(|refusal| !refusal.trim().is_empty())
        || parts(&message["content"], "refusal").next().is_some()
}

fn text_of(content: &Value) -> Cow<'_, str> {
    match content.as_str() {
        Some(text) => text.into(),
        None => parts(content, "text").filter_map(|part| part["text"].as_str()).collect(),
    }
}

fn parts<'a>(content: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    content.as_array().into_iter().flatten().filter(move |part| part["type"] == kind)
}

/// Gemini leaves thinking tokens out of `completion_tokens`, but bills them and counts them in `total_tokens`.
fn usage_in(usage: &Value) -> Option<Usage> {
    let prompt_tokens = usage["prompt_tokens"].as_u64()?;
    let beyond_prompt = usage["total_tokens"].as_u64().map(|total| total.saturating_sub(prompt_tokens));
    Some(Usage { prompt_tokens, completion_tokens: usage["completion_tokens"].as_u64().max(beyond_prompt)? })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cut_off_answer_still_reports_its_cost() {
        let body = json!({
            "choices": [{"finish_reason": "length", "message": {"content": "{}"}}],
            "usage": {"prompt_tokens": 7, "completion_tokens": 9, "total_tokens": 16},
        });
        let reply = ProviderResponse::read(200, body.to_string().as_bytes());
        assert_eq!(reply.answer.err(), Some(TokenLimit));
        assert_eq!(reply.usage, Some(Usage { prompt_tokens: 7, completion_tokens: 9 }));
    }

    #[test]
    fn a_wrapped_answer_is_found_unless_it_is_a_draft_or_one_of_two() {
        let (answer, other) = (json!({"score": 72}), json!({"score": 95}));
        for (whole, is_found) in [
            (json!({"json_tool_call": answer}), true),
            (json!([{"name": "lead_score", "parameters": answer}]), true),
            (json!({"first_draft": other, "final": answer}), true),
            (json!({"Draft": answer}), false),
            (json!([answer, other]), false),
        ] {
            let found = ModelAnswer(whole.clone()).object_with("score").cloned();
            assert_eq!(found.as_ref(), is_found.then_some(&answer), "{whole}");
        }
    }
}
