//! Classifies a provider's failure: by its `type` or `code`, then by a known phrase, then by its status.
//!
//! Only the error code leaves this module, because gateways echo keys in their error text.

use serde_json::Value;

use super::AiErrorCode::{self, *};

/// These are values of an error's `type`, `code` or `status`, in lower case. The first row that matches wins.
const LABELS: &[(AiErrorCode, &[&str])] = &[
    (AiQuotaExceeded, &["insufficient_quota", "budget_exceeded"]),
    (
        AiContextTooLong,
        &["context_length_exceeded", "exceed_context_size_error", "contextwindowexceedederror"],
    ),
    (AiAuthFailed, &["authentication_error", "invalid_api_key", "api_key_invalid", "expired_key"]),
    (AiRateLimited, &["rate_limit_exceeded", "rate_limit_error", "throttling_error"]),
    (AiRefused, &["content_filter", "content_policy_violation"]),
];

/// These show the cause wherever they stand in an error, and outrank its labels, which say the opposite. They are in
/// lower case, and the first row that matches wins.
const MARKS: &[(AiErrorCode, &[&str])] = &[
    // OpenRouter answers 402 while too many calls are in flight for the key's balance.
    (AiRateLimited, &["openrouter_in_flight_budget"]),
    // Gemini names a daily quota only in its id, such as `GenerateRequestsPerDayPerProjectPerModel`.
    (AiQuotaExceeded, &["perday", "free-models-per-day", "spending cap", "spend_limit"]),
    // Gemini words its rate limit exactly as OpenAI words a spent budget, also when a gateway passes it on.
    (AiRateLimited, &["resource_exhausted"]),
];

/// These are parts of an error's message, in lower case.
const PHRASES: &[(AiErrorCode, &[&str])] = &[
    (
        AiContextTooLong,
        &[
            "maximum context length",
            "contextwindowexceedederror",
            "prompt is too long",
            "exceeds the maximum number of tokens allowed",
            "longer than the context length",
            "exceeds the context length",
            "greater than max_model_len",
            "longer than the maximum model length",
        ],
    ),
    (
        AiQuotaExceeded,
        &[
            "budget has been exceeded",
            "budget_exceeded",
            "exceededbudget",
            "insufficient_quota",
            "exceeded your current quota",
            "key limit exceeded",
            "credit balance is too low",
            "insufficient balance",
            "insufficient credits",
            "budget limit exceeded",
            "api usage limit",
            "spend limit",
            "spending limit",
            "monthly limit",
            "monthly usage",
        ],
    ),
    (
        AiAuthFailed,
        &["expired key", "key expired", "key has expired", "api key not valid", "api_key_invalid"],
    ),
    (AiRefused, &["contentpolicyviolationerror", "requires moderation"]),
];

/// Classifies a reply whose status is not 2xx. `body` is null if it was not JSON.
pub(super) fn of_status(status: u16, body: &Value) -> AiErrorCode {
    if (300..400).contains(&status) {
        return AiRequestRejected;
    }
    // Older vLLM puts an error's fields at the top level.
    let error = error_in(body).unwrap_or(body);
    by_content(&body["limit_source"])
        .or_else(|| by_content(error))
        .unwrap_or_else(|| by_status(status.into()))
}

/// Classifies an error inside a 200 reply, using the error's `code` as its status.
pub(super) fn of_embedded(error: &Value) -> AiErrorCode {
    let code = &error["code"];
    let status = code.as_u64().or_else(|| code.as_str()?.parse().ok());
    by_content(error).unwrap_or_else(|| status.map_or(AiUnavailable, by_status))
}

/// Returns the `error` of a body or a choice. Gemini wraps its body in an array.
pub(super) fn error_in(holder: &Value) -> Option<&Value> {
    let error = first_or_self(first_or_self(holder).get("error")?);
    let is_set = error.as_object().is_some_and(|fields| !fields.is_empty())
        || error.as_str().is_some_and(|text| !text.is_empty());
    is_set.then_some(error)
}

fn first_or_self(value: &Value) -> &Value {
    value.get(0).unwrap_or(value)
}

fn by_content(error: &Value) -> Option<AiErrorCode> {
    let reasons = error["details"].as_array().into_iter().flatten().map(|detail| &detail["reason"]);
    let labels: Vec<_> = [error, &error["type"], &error["code"], &error["status"]]
        .into_iter()
        .chain(reasons)
        .filter_map(Value::as_str)
        .map(str::to_ascii_lowercase)
        .collect();
    let message = error.as_str().or(error["message"].as_str()).unwrap_or_default().to_ascii_lowercase();
    let whole = error.to_string().to_ascii_lowercase();
    if let Some(code) = look_up(MARKS, |mark| whole.contains(mark)) {
        return Some(code);
    }
    let by_label = look_up(LABELS, |known| labels.iter().any(|label| label == known));
    match (by_label, look_up(PHRASES, |phrase| message.contains(phrase))) {
        // LiteLLM labels every upstream 429 as throttling, and keeps the real cause in the message.
        (Some(AiRateLimited), Some(AiQuotaExceeded)) => Some(AiQuotaExceeded),
        (by_label, by_phrase) => by_label.or(by_phrase),
    }
}

fn look_up(table: &[(AiErrorCode, &[&str])], matches: impl Fn(&str) -> bool) -> Option<AiErrorCode> {
    table.iter().find(|(_, texts)| texts.iter().any(|text| matches(text))).map(|(code, _)| *code)
}

fn by_status(status: u64) -> AiErrorCode {
    match status {
        401 | 403 => AiAuthFailed,
        402 => AiQuotaExceeded,
        408 => AiTimeout,
        429 => AiRateLimited,
        400..500 => AiRequestRejected,
        _ => AiUnavailable,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_label_outranks_a_phrase_and_a_phrase_the_status() {
        let message = "over the maximum context length";
        let labelled = json!({"error": {"type": "throttling_error", "message": message}});
        assert_eq!(of_status(402, &labelled), AiRateLimited);
        assert_eq!(of_status(402, &json!({"error": {"message": message}})), AiContextTooLong);
        assert_eq!(of_status(402, &json!({"error": {"message": "no"}})), AiQuotaExceeded);
    }

    #[test]
    fn an_error_is_found_in_every_wrapping() {
        let error = json!({"code": "insufficient_quota"});
        for body in [
            json!({"error": error}),
            json!([{"error": error}]),
            json!({"error": [error]}),
            json!({"error": "insufficient_quota"}),
            error,
        ] {
            assert_eq!(of_status(429, &body), AiQuotaExceeded, "{body}");
        }
    }

    #[test]
    fn an_empty_error_is_no_error() {
        for error in [json!(null), json!(""), json!({}), json!([]), json!(false)] {
            assert_eq!(error_in(&json!({"error": error})), None, "{error}");
        }
    }

    #[test]
    fn a_redirect_is_rejected_whatever_it_says() {
        assert_eq!(of_status(307, &json!({"error": {"code": "invalid_api_key"}})), AiRequestRejected);
    }
}
