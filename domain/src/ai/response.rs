//! Reads a chat completion down to the JSON that the model answered with.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::{
    AiErrorCode::{self, *},
    Usage, failure,
};

pub const MAX_REPLY_BYTES: usize = 1024 * 1024;

/// What one call came to. A failed call may still have cost tokens.
pub struct ProviderResponse {
    pub answer: Result<ModelAnswer, AiErrorCode>,
    pub usage: Option<Usage>,
}

/// The model's JSON, not yet checked. It has no `Debug`, as it holds customers' words and may echo a key.
pub struct ModelAnswer(pub(super) Value);

impl ProviderResponse {
    /// `body` is empty where it was over [`MAX_REPLY_BYTES`].
    pub fn read(status: u16, body: &[u8]) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let answer = if (200..300).contains(&status) {
            answer_in(&body)
        } else {
            Err(failure::of_status(status, &body))
        };
        Self { answer, usage: Usage::deserialize(&body["usage"]).ok() }
    }
}

fn answer_in(body: &Value) -> Result<ModelAnswer, AiErrorCode> {
    let choice = &body["choices"][0];
    if let Some(error) = failure::error_in(body).or(failure::error_in(choice)) {
        return Err(failure::of_embedded(error));
    }
    let message = &choice["message"];
    match choice["finish_reason"].as_str().unwrap_or_default() {
        reason if reason.starts_with("content_filter") || is_refusal(message) => Err(AiRefused),
        "error" => Err(AiUnavailable),
        "length" => Err(AiInvalidResponse),
        _ => json_in(&text_of(&message["content"])).map(ModelAnswer).ok_or(AiInvalidResponse),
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

/// Takes all from the first brace to the last, which drops a fence or a preamble, and never picks between two objects.
fn json_in(text: &str) -> Option<Value> {
    let text = after_thinking(text.trim_start())?;
    serde_json::from_str(text.get(text.find('{')?..=text.rfind('}')?)?).ok()
}

/// Thinking may hold drafts of the answer. Some chat templates leave out its opening tag.
fn after_thinking(text: &str) -> Option<&str> {
    if text.starts_with(['{', '`']) {
        return Some(text);
    }
    match text.split_once("</think>") {
        Some((_, answer)) => Some(answer),
        None if text.starts_with("<think>") => None,
        None => Some(text),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_answer_is_found_inside_its_wrapping() {
        for text in [
            r#"{"a": 1}"#,
            "```json\n{\"a\": 1}\n```",
            r#"Here it is: {"a": 1} Anything else?"#,
            "\n<think>maybe {\"a\": 2} or {</think>\n```\n{\"a\": 1}\n```",
            r#"so {"a": 2}, no</think>{"a": 1}"#,
        ] {
            assert_eq!(json_in(text), Some(json!({"a": 1})), "{text}");
        }
    }

    #[test]
    fn tags_and_fences_inside_the_answer_are_text() {
        let answer = json!({"quote": "</think> ``` <think>"});
        for text in
            [format!("{answer}"), format!("```json\n{answer}\n```"), format!("<think>x</think>{answer}")]
        {
            assert_eq!(json_in(&text).as_ref(), Some(&answer), "{text}");
        }
    }

    #[test]
    fn a_draft_or_one_of_two_is_never_taken() {
        for text in [r#"<think>{"a": 1}"#, r#"<think>{"a": 1}</think>"#, r#"{"a": 1} {"a": 2}"#, "} {", ""] {
            assert_eq!(json_in(text), None, "{text}");
        }
    }

    #[test]
    fn a_cut_off_answer_still_reports_its_cost() {
        let body = json!({
            "choices": [{"finish_reason": "length", "message": {"content": "{}"}}],
            "usage": {"prompt_tokens": 7, "completion_tokens": 9, "total_tokens": 16},
        });
        let reply = ProviderResponse::read(200, body.to_string().as_bytes());
        assert_eq!(reply.answer.err(), Some(AiInvalidResponse));
        assert_eq!(reply.usage, Some(Usage { prompt_tokens: 7, completion_tokens: 9 }));
    }
}
