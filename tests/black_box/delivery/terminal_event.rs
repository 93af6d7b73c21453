//! The `terminal-event` protocol: its body, its headers, and what is frozen when.

use chrono::Utc;
use kit::{Answer, MockAi, Request, SIGNING_SECRET, Signal, TestApp};
use serde_json::{Value, json};

use super::{terminal_events, text};

async fn event_of(app: &TestApp, request: &Request) -> Value {
    app.receiver().delivery_for(&app.client().submit(request).await).await.json()
}

/// Replaces the first app's mapping by its receiver's with these fields, and waits until the daemon has it.
async fn remap(app: &mut TestApp, fields: Value) {
    let (id, mut mapping) = (app.app().id.clone(), app.receiver().mapping());
    mapping.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    app.map_webhook(&id, mapping);
    let reloads = || app.node.log().matches("reloaded").count();
    let before = reloads();
    app.node.signal(Signal::HUP);
    kit::eventually("the daemon has reloaded", async || reloads() > before).await;
}

#[tokio::test]
async fn an_event_carries_the_scores_and_nothing_that_explains_them() {
    let app = terminal_events().ai().start().await;
    let started = Utc::now().timestamp();

    let run = app.client().score(&Request::ai()).await;
    let call = app.receiver().delivery_for(text(&run, "run_id")).await;

    let expected = json!({
        "event_id": call.header("X-DotB-Webhook-Id").unwrap(),
        "event_type": "lead_scoring.run.terminal",
        "event_version": "1.0.0",
        "occurred_at": run["finished_at"],
        "tenant_id": Request::ACCOUNT,
        "run_id": run["run_id"],
        "request_id": run["request_id"],
        "subject_ref": Request::SUBJECT,
        "scoring_config_version": "v1",
        "run_created_at": run["created_at"],
        "status": "completed",
        "result": {
            "scoring_mode": "hybrid", "degraded": false, "final_score": Request::HYBRID_SCORE,
            "rule_score": Request::RULE_SCORE, "ai_score": MockAi::SCORE, "ai_confidence": 0.9,
        },
    });
    assert_eq!(call.json(), expected);
    assert!(call.is_signed_with(SIGNING_SECRET));
    assert_eq!(call.header("X-DotB-Webhook-Key-Id"), Some("k1"));
    assert_eq!(call.header("Content-Type"), Some("application/json"));
    let signed_at = call.header("X-DotB-Webhook-Timestamp").unwrap().parse().unwrap();
    assert!((started - 1..=Utc::now().timestamp() + 1).contains(&signed_at));
}

#[tokio::test]
async fn review_is_required_where_the_mapping_asks_and_the_run_stays_completed() {
    let review = json!({"degraded": true, "confidence_below": 0.95});
    let app = terminal_events().mapping("review", review).ai().start().await;

    let rules_only = event_of(&app, &Request::rules_only()).await;
    let unsure = event_of(&app, &Request::ai()).await;
    app.ai.answer(Answer::status(500));
    let degraded = event_of(&app, &Request::ai()).await;

    assert_eq!(rules_only["status"], "completed");
    assert_eq!([&unsure["result"]["degraded"], &degraded["result"]["degraded"]], [false, true]);
    for event in [unsure, degraded] {
        assert_eq!(event["status"], "review_required");
        assert_eq!(app.client().finished(text(&event, "run_id")).await["status"], "completed");
    }
}

#[tokio::test]
async fn a_run_lost_in_a_crash_is_sent_as_a_retryable_failure() {
    let mut app = terminal_events().ai().start().await;
    app.ai.hold();
    let run_id = app.client().submit(&Request::ai()).await;

    app.restart().await;

    let event = app.receiver().delivery_for(&run_id).await.json();
    let ending = json!([event["status"], event["error_code"], event["retryable"]]);
    assert_eq!(ending, json!(["failed", "worker_interrupted", true]));
    assert_eq!(event.get("result"), None);
}

#[tokio::test]
async fn the_review_policy_is_that_of_admission_and_the_key_that_of_the_attempt() {
    const NEW_SECRET: &str = "the-secret-after-the-rotation-0123456789";
    let review = json!({"confidence_below": 1});
    let mut app = terminal_events().mapping("review", review).settings_in_file().ai().start().await;
    app.ai.hold();
    let run_id = app.client().submit(&Request::ai()).await;

    remap(&mut app, json!({"protocol": "terminal-event", "key_id": "k2", "signing_secret": NEW_SECRET}))
        .await;
    app.ai.release();

    let call = app.receiver().delivery_for(&run_id).await;
    assert_eq!(call.json()["status"], "review_required");
    assert_eq!(call.header("X-DotB-Webhook-Key-Id"), Some("k2"));
    assert!(call.is_signed_with(NEW_SECRET));
    assert_eq!(event_of(&app, &Request::ai()).await["status"], "completed");
}

#[tokio::test]
async fn an_event_waits_with_its_attempts_unused_while_its_app_speaks_the_other_protocol() {
    let mut app = terminal_events().settings_in_file().ai().start().await;
    app.ai.hold();
    let waiting = app.client().submit(&Request::ai()).await;
    remap(&mut app, json!({})).await;
    app.ai.release();
    app.client().finished(&waiting).await;

    assert_eq!(event_of(&app, &Request::rules_only()).await["app_id"], app.app().id);
    assert_eq!(app.event_in_state(&waiting, "pending").await["attempts"], 0);
    assert!(app.receiver().deliveries_for(&waiting).is_empty());

    remap(&mut app, json!({"protocol": "terminal-event", "key_id": "k1"})).await;
    assert_eq!(app.event_in_state(&waiting, "delivered").await["attempts"], 1);
}

#[tokio::test]
async fn runs_admitted_together_never_share_a_creation_time() {
    let app = terminal_events().start().await;

    super::submit_many(&app.client(), 100).await;

    let calls = app.receiver().wait_for_calls(100).await;
    let times: std::collections::HashSet<_> =
        calls.iter().map(|call| call.json()["run_created_at"].take()).collect();
    assert_eq!(times.len(), 100);
}
