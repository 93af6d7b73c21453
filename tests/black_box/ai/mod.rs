//! The AI step, against a provider on loopback.

mod capacity;
mod failures;
mod network;
mod profiles;
mod real_model;
mod rehearsal;
mod replies;
mod requests;

use kit::{Answer, Call, MockAi, Request, TestApp};
use serde_json::Value;

/// Scores a run that wants AI, and gives its result.
async fn result_of(app: &TestApp, request: &Request) -> Value {
    let mut run = app.client().score(request).await;
    assert_eq!(run["status"], "completed", "{run}");
    run["result"].take()
}

/// The result of a run whose second call is answered so.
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
