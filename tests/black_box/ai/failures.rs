//! The errors of each provider, and the code that each one gets. The bodies follow the providers' documentation and public bug reports.

use kit::{Answer, Request};
use serde_json::{Value, json};

use super::{assert_fallback, result_of};
use crate::leadscore;

const AUTH: &str = "ai_auth_failed";
const QUOTA: &str = "ai_quota_exceeded";
const RATE: &str = "ai_rate_limited";
const CONTEXT: &str = "ai_context_too_long";
const REJECTED: &str = "ai_request_rejected";
const UNAVAILABLE: &str = "ai_unavailable";

const TOO_LONG: &str =
    "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.";

const OVER_QUOTA: &str = "You exceeded your current quota, please check your plan and billing details.";

fn error(status: u16, kind: impl Into<Value>, code: impl Into<Value>, message: &str) -> Answer {
    Answer::json(status, json!({"error": {"message": message, "type": kind.into(), "code": code.into()}}))
}

/// Each answer ends a run with its code, after one call.
async fn assert_named(cases: impl IntoIterator<Item = (Answer, &str)>) {
    let app = leadscore().ai().start().await;
    for (index, (answer, code)) in cases.into_iter().enumerate() {
        let case = format!("{answer:?}");
        app.ai.answer(answer);
        assert_fallback(&result_of(&app, &Request::ai()).await, code, &case);
        assert_eq!(app.ai.call_count(), index + 1, "no retry and no second pass: {case}");
    }
}

#[tokio::test]
async fn openai() {
    assert_named([
        (error(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided"), AUTH),
        (error(429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota"), QUOTA),
        (error(429, "tokens", "rate_limit_exceeded", "Rate limit reached"), RATE),
        (error(400, "invalid_request_error", "context_length_exceeded", "Your input is too large"), CONTEXT),
        (
            error(400, "invalid_request_error", "unsupported_parameter", "'max_tokens' is not supported"),
            REJECTED,
        ),
        (error(404, "invalid_request_error", "model_not_found", "The model does not exist"), REJECTED),
        (error(400, (), "content_filter", "The prompt was filtered"), "ai_refused"),
        (error(500, "server_error", (), "The server had an error"), UNAVAILABLE),
    ])
    .await;
}

#[tokio::test]
async fn litellm() {
    assert_named([
        (error(401, "auth_error", "401", "Authentication Error, Invalid proxy server token passed"), AUTH),
        (error(400, "expired_key", "400", "Authentication Error"), AUTH),
        (error(400, "auth_error", "400", "Authentication Error - Expired Key. Key Expiry time 2026"), AUTH),
        (error(422, "budget_exceeded", "422", "Current cost: 10.2, Max budget: 10"), QUOTA),
        (error(429, "budget_exceeded", "429", "Current cost: 10.2, Max budget: 10"), QUOTA),
        (error(429, "throttling_error", "429", "Max parallel request limit reached"), RATE),
        (error(400, (), "400", "litellm.ContextWindowExceededError: litellm.BadRequestError"), CONTEXT),
        (error(408, (), "408", "litellm.Timeout: APITimeoutError - Request timed out."), "ai_timeout"),
        (error(429, "throttling_error", "429", &format!("OpenAIException - {OVER_QUOTA}")), QUOTA),
        (error(429, "throttling_error", "429", "OpenAIException - {'code': 'insufficient_quota'}"), QUOTA),
        (
            error(
                429,
                "throttling_error",
                "429",
                &format!("VertexAIException - {OVER_QUOTA} RESOURCE_EXHAUSTED"),
            ),
            RATE,
        ),
    ])
    .await;
}

#[tokio::test]
async fn bifrost() {
    let refusal =
        |status| Answer::json(status, json!({"is_bifrost_error": false, "error": {"message": "no"}}));
    assert_named([(refusal(401), AUTH), (refusal(403), AUTH), (refusal(402), QUOTA), (refusal(429), RATE)])
        .await;
}

#[tokio::test]
async fn openrouter_and_deepseek() {
    let in_flight = json!({"code": 402, "message": "Insufficient credits", "metadata": {"limit_source": "openrouter_in_flight_budget"}});
    assert_named([
        (error(401, (), 401, "No auth credentials found"), AUTH),
        (error(402, "unknown_error", "invalid_request_error", "Insufficient Balance"), QUOTA),
        (error(403, (), 403, "Key limit exceeded (total limit). Manage it in the settings."), QUOTA),
        (error(403, (), 403, "Budget limit exceeded (monthly limit)."), QUOTA),
        (error(429, (), 429, "Rate limit exceeded: free-models-per-day"), QUOTA),
        (Answer::json(402, json!({"error": in_flight})).header("Retry-After", "0"), RATE),
        (error(429, (), 429, "Too many requests"), RATE),
        (
            Answer::json(200, json!({"choices": [{"finish_reason": "insufficient_system_resource"}]})),
            UNAVAILABLE,
        ),
        (error(400, "invalid_request_error", "invalid_request_error", TOO_LONG), CONTEXT),
    ])
    .await;
}

#[tokio::test]
async fn openrouter_inside_a_200() {
    let in_choice = |error: Value| {
        let choice = json!({"finish_reason": "error", "message": {"content": "{"}, "error": error});
        Answer::json(200, json!({"choices": [choice]}))
    };
    assert_named([
        (error(200, (), 402, "Insufficient credits"), QUOTA),
        (error(200, (), "429", "Too many requests"), RATE),
        (error(200, (), 400, TOO_LONG), CONTEXT),
        (error(200, (), (), "Provider returned error"), UNAVAILABLE),
        (in_choice(json!({"code": 429, "message": "Too many requests"})), RATE),
        (in_choice(json!({"code": 502, "message": "Upstream error"})), UNAVAILABLE),
        (in_choice(Value::Null), UNAVAILABLE),
    ])
    .await;
}

#[tokio::test]
async fn gemini() {
    let in_array = |code: u16, status: &str, reason: &str, message: &str| {
        let error =
            json!({"code": code, "message": message, "status": status, "details": [{"reason": reason}]});
        Answer::json(code, json!([{"error": error}]))
    };
    assert_named([
        (in_array(400, "INVALID_ARGUMENT", "API_KEY_INVALID", "Pass a valid key."), AUTH),
        (in_array(429, "RESOURCE_EXHAUSTED", "", "You exceeded your current quota"), RATE),
        (in_array(400, "INVALID_ARGUMENT", "", "Unknown name \"seed\": Cannot find field."), REJECTED),
        (
            in_array(
                400,
                "INVALID_ARGUMENT",
                "",
                "The input token count exceeds the maximum number of tokens allowed",
            ),
            CONTEXT,
        ),
    ])
    .await;
}

/// Gemini's 429 for the quota of this id. It has no `Retry-After` header.
fn gemini_429(quota_id: &str) -> Answer {
    let details = json!([
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota_id}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"},
    ]);
    let error =
        json!({"code": 429, "message": OVER_QUOTA, "status": "RESOURCE_EXHAUSTED", "details": details});
    Answer::json(429, json!([{"error": error}]))
}

#[tokio::test]
async fn geminis_spent_daily_quota_slows_nothing_and_its_retry_delay_is_obeyed() {
    let app = leadscore().ai().profile_options(&["--timeout", "5s"]).start().await;
    app.ai.answer(gemini_429("GenerateRequestsPerDayPerProjectPerModel-FreeTier"));
    for _ in 0..3 {
        assert_fallback(&result_of(&app, &Request::ai()).await, QUOTA, "a daily quota");
    }

    app.ai.answer(gemini_429("GenerateRequestsPerMinutePerProjectPerModel"));
    assert_fallback(&result_of(&app, &Request::ai()).await, RATE, "a quota by the minute");

    let refusal = app.client().post(&Request::ai()).await.expect_problem(503, "overloaded");
    let retry_after: u64 = refusal.header("Retry-After").unwrap().parse().unwrap();
    assert!((20..=38).contains(&retry_after), "{retry_after}");
}

#[tokio::test]
async fn vllm() {
    let flat = json!({"object": "error", "message": TOO_LONG, "type": "BadRequestError", "code": 400});
    assert_named([
        (Answer::json(401, json!({"error": "Unauthorized"})), AUTH),
        (error(400, "BadRequestError", 400, TOO_LONG), CONTEXT),
        (Answer::json(400, flat), CONTEXT),
        (
            error(400, "BadRequestError", 400, "max_tokens=9000 cannot be greater than max_model_len=8192"),
            CONTEXT,
        ),
    ])
    .await;
}

#[tokio::test]
async fn anthropic_and_ollama() {
    assert_named([
        (error(400, "invalid_request_error", (), "Your credit balance is too low to access the API."), QUOTA),
        (error(400, "invalid_request_error", (), "You have reached your specified API usage limits."), QUOTA),
        (error(429, "rate_limit_error", (), "This request would exceed your monthly spend limit."), QUOTA),
        (error(400, "invalid_request_error", (), "the prompt is longer than the context length"), CONTEXT),
    ])
    .await;
}

#[tokio::test]
async fn llama_cpp() {
    assert_named([
        (error(401, "authentication_error", 401, "Invalid API Key"), AUTH),
        (error(400, "exceed_context_size_error", 400, "try increasing it"), CONTEXT),
        (error(503, "unavailable_error", 503, "Loading model"), UNAVAILABLE),
    ])
    .await;
}

#[tokio::test]
async fn a_body_that_says_nothing_leaves_it_to_the_status() {
    assert_named([
        (Answer::status(502).body("<html>Bad Gateway</html>"), UNAVAILABLE),
        (Answer::status(404), REJECTED),
        (Answer::status(429).header("Retry-After", "0").body(*b"\xff\xfe"), RATE),
        (Answer::status(401).body(" ".repeat(2 << 20)), AUTH),
    ])
    .await;
}
