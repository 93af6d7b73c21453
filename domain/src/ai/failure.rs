//! Names a provider's failure: by its `type` or `code`, then by a known phrase, then by its status.
//!
//! Only the name leaves this module. Gateways echo keys in their error text.

use serde_json::Value;

use super::AiErrorCode::{self, *};

/// In lower case. Where an error has several labels, the first row that matches wins.
const LABELS: &[(AiErrorCode, &[&str])] = &[
    (AiQuotaExceeded, &["insufficient_quota", "budget_exceeded"]),
    (
        AiContextTooLong,
        &["context_length_exceeded", "exceed_context_size_error", "contextwindowexceedederror"],
    ),
    (AiAuthFailed, &["authentication_error", "invalid_api_key", "api_key_invalid", "expired_key"]),
    (AiRateLimited, &["rate_limit_exceeded", "rate_limit_error", "throttling_error", "resource_exhausted"]),
    (AiRefused, &["content_filter", "content_policy_violation"]),
];

/// In lower case.
const PHRASES: &[(AiErrorCode, &[&str])] = &[
    (AiContextTooLong, &["maximum context length", "contextwindowexceedederror", "prompt is too long"]),
    (AiQuotaExceeded, &["budget has been exceeded", "budget_exceeded", "exceededbudget"]),
    (
        AiAuthFailed,
        &["expired key", "key expired", "key has expired", "api key not valid", "api_key_invalid"],
    ),
    (AiRefused, &["contentpolicyviolationerror", "requires moderation"]),
];

/// For a reply whose status is not 2xx. `body` is null where it was not JSON.
pub(super) fn of_status(status: u16, body: &Value) -> AiErrorCode {
    if (300..400).contains(&status) {
        return AiRequestRejected;
    }
    // Older vLLM puts an error's fields at the top level.
    let error = error_in(body).unwrap_or(body);
    by_label(error).or_else(|| by_phrase(error)).unwrap_or_else(|| by_status(status.into()))
}

/// For an error inside a 200, whose `code` stands in for the status.
pub(super) fn of_embedded(error: &Value) -> AiErrorCode {
    let code = &error["code"];
    let status = code.as_u64().or_else(|| code.as_str()?.parse().ok());
    by_label(error).or_else(|| by_phrase(error)).unwrap_or_else(|| status.map_or(AiUnavailable, by_status))
}

/// The `error` of a body or a choice. Gemini wraps its body in an array.
pub(super) fn error_in(holder: &Value) -> Option<&Value> {
    let error = first_or_self(first_or_self(holder).get("error")?);
    let is_set = error.as_object().is_some_and(|fields| !fields.is_empty())
        || error.as_str().is_some_and(|text| !text.is_empty());
    is_set.then_some(error)
}

fn first_or_self(value: &Value) -> &Value {
    value.get(0).unwrap_or(value)
}

fn by_label(error: &Value) -> Option<AiErrorCode> {
    let reasons = error["details"].as_array().into_iter().flatten().map(|detail| &detail["reason"]);
    let labels: Vec<_> = [error, &error["type"], &error["code"], &error["status"]]
        .into_iter()
        .chain(reasons)
        .filter_map(Value::as_str)
        .collect();
    look_up(LABELS, |known| labels.iter().any(|label| label.eq_ignore_ascii_case(known)))
}

fn by_phrase(error: &Value) -> Option<AiErrorCode> {
    let message = error.as_str().or(error["message"].as_str())?.to_ascii_lowercase();
    look_up(PHRASES, |phrase| message.contains(phrase))
}

fn look_up(table: &[(AiErrorCode, &[&str])], matches: impl Fn(&str) -> bool) -> Option<AiErrorCode> {
    table.iter().find(|(_, texts)| texts.iter().any(|text| matches(text))).map(|(code, _)| *code)
}

fn by_status(status: u64) -> AiErrorCode {
    match status {
        401 | 403 => AiAuthFailed,
        402 => AiQuotaExceeded,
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
