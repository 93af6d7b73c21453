//! The AI step, against a provider on loopback.

mod capacity;
mod dry_run;
mod erasure;
mod evidence;
mod failures;
mod masking;
mod network;
mod profiles;
mod real_model;
mod replies;
mod requests;
mod reuse;
mod suite;
mod usage;

use kit::{Answer, Call, MockAi, Request, TestApp};
use serde_json::{Value, json};

/// Scores a run that wants AI, and returns its result.
async fn result_of(app: &TestApp, request: &Request) -> Value {
    let mut run = app.client().score(request).await;
    assert_eq!(run["status"], "completed", "{run}");
    run["result"].take()
}

/// Returns the result of a run whose second call gets `answer`.
async fn result_after(app: &TestApp, answer: Answer) -> Value {
    app.ai
        .answer_with(move |call| if call.is_score_pass() { answer.clone() } else { MockAi::sensible(call) });
    result_of(app, &Request::ai()).await
}

#[track_caller]
fn assert_fallback(result: &Value, code: &str, case: &str) {
    assert_eq!(result["ai_error_code"], code, "{case}");
    assert_eq!(result["scoring_mode"], "rules_only_fallback", "{case}");
    assert_eq!(result["final_score"], Request::RULE_SCORE, "{case}");
    assert!(result["ai_score"].is_null() && result["reasoning"].is_null(), "{case}: {result}");
    assert_eq!(result["evidence"].as_array().map(Vec::len), Some(0), "{case}");
}

/// The JSON in a call's user message.
fn data_of(call: &Call) -> Value {
    serde_json::from_str(call.json()["messages"][1]["content"].as_str().unwrap()).unwrap()
}

/// A positive quote from conversation `c-1`.
fn item(message_id: impl Into<Value>, quote: &str) -> Value {
    json!({"conversation_id": "c-1", "message_id": message_id.into(), "quote": quote, "signal": "positive"})
}
