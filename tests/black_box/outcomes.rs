//! The ways a run ends: rules only, hybrid, fallback and failed.

use kit::{Answer, MockAi, Request};
use serde_json::{Value, json};

use crate::{leadscore, support::time};

#[track_caller]
fn assert_result(run: &Value, expected: Value) {
    assert_eq!((&run["status"], &run["error"]), (&json!("completed"), &Value::Null));
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(run["result"].get(field), Some(value), "{field}");
    }
}

fn by_the_rules(mode: &str, ai_error_code: Option<&str>) -> Value {
    json!({
        "scoring_mode": mode, "degraded": ai_error_code.is_some(), "ai_error_code": ai_error_code,
        "final_score": 40, "rule_score": 40, "ai_score": null, "ai_confidence": null, "reasoning": null,
        "evidence": [],
        "breakdown": [
            {"rule_id": "has-phone", "outcome": "matched", "points": 10},
            {"rule_id": "has-email", "outcome": "not_matched", "points": 0},
            {"rule_id": "asked-price", "outcome": "matched", "points": 30},
        ],
    })
}

#[tokio::test]
async fn with_no_weight_on_ai_no_provider_is_called() {
    let app = leadscore().aihub().start().await;

    let run = app.client().score(&Request::rules_only().with("/scoring_config/version", 7)).await;

    assert_result(&run, by_the_rules("rules_only", None));
    assert_eq!(run["scoring_config_version"], "7");
    assert!(time(&run["finished_at"]) >= time(&run["created_at"]));
    assert_eq!(app.ai.call_count(), 0);
}

#[tokio::test]
async fn an_answer_from_either_provider_is_blended_with_the_rules() {
    for (setup, bearer) in [(leadscore().ai(), None), (leadscore().aihub(), Some("Bearer vk-1"))] {
        let app = setup.start().await;

        let run = app.client().vkey("vk-1").score(&Request::ai()).await;

        let evidence = json!({"conversation_id": "c-1", "message_id": "m-1", "quote": MockAi::QUOTE, "signal": "positive"});
        let expected = json!({
            "scoring_mode": "hybrid", "degraded": false, "final_score": 60, "rule_score": 40, "ai_score": 80,
            "ai_confidence": 0.9, "ai_error_code": null, "reasoning": MockAi::REASONING, "evidence": [evidence],
            "ai_usage": {"prompt_tokens": 200, "completion_tokens": 40},
        });
        assert_result(&run, expected);
        assert_eq!(run["ai_profile_version"], 1);
        let calls = app.ai.calls();
        let seen: Vec<_> =
            calls.iter().map(|call| (call.is_score_pass(), call.header("Authorization"))).collect();
        assert_eq!(seen, [(false, bearer), (true, bearer)]);
    }
}

#[tokio::test]
async fn without_a_profile_a_run_falls_back() {
    let app = leadscore().start().await;

    let run = app.client().score(&Request::ai()).await;

    assert_result(&run, by_the_rules("rules_only_fallback", Some("ai_not_configured")));
    assert_eq!(run.get("ai_profile_version"), Some(&Value::Null));
}

#[tokio::test]
async fn when_the_provider_fails_a_run_falls_back_without_a_retry() {
    let app = leadscore().ai().start().await;
    app.ai.answer(Answer::status(500));

    let run = app.client().score(&Request::ai()).await;

    assert_result(&run, by_the_rules("rules_only_fallback", Some("ai_unavailable")));
    assert_eq!(app.ai.call_count(), 1);
}

#[tokio::test]
async fn a_live_run_has_neither_result_nor_error() {
    let app = leadscore().ai().start().await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    let run = app.client().get_run(&run_id).await.expect(200).json;

    assert_eq!(run["status"], "running");
    for field in ["finished_at", "result", "error"] {
        assert_eq!(run.get(field), Some(&Value::Null), "{field}");
    }
}

#[tokio::test]
async fn a_result_that_cannot_be_stored_fails_the_run_and_is_no_fallback() {
    let app = leadscore().start().await;
    app.database.refuse("INSERT ON results", "NEW.status = 'completed'").await;
    let run_id = app.client().submit(&Request::rules_only()).await;

    let run = app.client().finished(&run_id).await;

    assert_eq!(run["error"], json!({"error_code": "storage_error", "retryable": true}));
    assert_eq!((&run["status"], &run["result"]), (&json!("failed"), &Value::Null));
    assert_eq!(app.receiver().delivery_for(&run_id).await.json()["status"], "failed");
}

#[tokio::test]
async fn a_result_is_not_stored_without_its_event() {
    let app = leadscore().start().await;
    app.database.refuse("INSERT ON results", "NEW.event_body LIKE '%completed%'").await;

    let run = app.client().score(&Request::rules_only()).await;

    assert_eq!(run["error"]["error_code"], "storage_error");
    assert_eq!(app.database.count("results").await, 1);
}
