//! Reads a chat completion down to the JSON that the model answered with.

use std::borrow::Cow;

use serde_json::Value;

use super::{
    AiErrorCode::{self, *},
    Usage, answer_text, failure, lenient_json,
};

pub const MAX_REPLY_BYTES: usize = 1024 * 1024;

/// The outcome of one call. A failed call may still have cost tokens.
pub struct ProviderResponse {
    pub answer: Result<ModelAnswer, AiErrorCode>,
    pub usage: Option<Usage>,
}

/// The model's JSON, not yet checked. It has no `Debug`, as it holds customers' words and may echo a key.
pub struct ModelAnswer(pub(super) Value);

impl ModelAnswer {
    /// Returns the unchecked items of a first call's answer. Without an enforced schema, some models give the
    /// bare list.
    pub fn quotes(&self) -> Option<&[Value]> {
        self.0.get("evidence").unwrap_or(&self.0).as_array().map(Vec::as_slice)
    }
}

impl ProviderResponse {
    /// `body` is empty if it was over [`MAX_REPLY_BYTES`].
    pub fn read(status: u16, body: &[u8]) -> Self {
        let body = lenient_json::parse(&String::from_utf8_lossy(body)).unwrap_or_default();
        let answer = if (200..300).contains(&status) {
            answer_in(&body)
        } else {
            Err(failure::of_status(status, &body))
        };
        Self { answer, usage: usage_in(&body["usage"]) }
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
        "error" | "insufficient_system_resource" => Err(AiUnavailable),
        "length" => Err(AiInvalidResponse),
        _ => answer_text::json_in(&text_of(&message["content"])).map(ModelAnswer).ok_or(AiInvalidResponse),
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
        assert_eq!(reply.answer.err(), Some(AiInvalidResponse));
        assert_eq!(reply.usage, Some(Usage { prompt_tokens: 7, completion_tokens: 9 }));
    }
}
