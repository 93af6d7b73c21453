//! Metrics and logs.

mod unread_log;

use kit::{Answer, MockAi, Request, eventually};
use serde_json::Value;

use crate::leadscore;

#[tokio::test]
async fn the_metrics_count_what_happened() {
    let app = leadscore().ai().metrics().start().await;
    let (client, replayed) = (app.client(), Request::ai());
    client.score(&replayed).await;
    client.post(&replayed).await.expect(200);
    client.post(&Request::ai().with("/account_id", "")).await.expect(422);
    app.settled().await;
    app.ai.answer_once(Answer::status(429));
    app.receiver().answer(Answer::status(500));
    client.score(&Request::ai()).await;
    app.settled().await;
    app.hold_a_run(&client, &Request::ai()).await;

    for (series, value) in [
        (r#"admissions_total{result="accepted"}"#, 3),
        (r#"admissions_total{result="replayed"}"#, 1),
        (r#"admissions_total{result="validation_failed"}"#, 1),
        (r#"admissions_total{result="overloaded"}"#, 0),
        (r#"runs_total{status="completed",mode="hybrid"}"#, 1),
        (r#"runs_total{status="completed",mode="rules_only_fallback"}"#, 1),
        (r#"ai_fallbacks_total{code="ai_rate_limited"}"#, 1),
        ("ai_duration_seconds_count", 2),
        (r#"ai_tokens_total{kind="prompt"}"#, 2 * MockAi::PROMPT_TOKENS),
        (r#"deliveries_total{result="delivered"}"#, 1),
        (r#"deliveries_total{result="retry"}"#, 4),
        (r#"deliveries_total{result="dead"}"#, 1),
        (r#"actor_restarts_total{actor="outbox"}"#, 0),
        ("dead_events", 1),
        ("pending_events", 0),
        ("live_runs", 1),
        ("database_up", 1),
    ] {
        assert_eq!(app.node.metric(series).await, Some(value as f64), "{series}");
    }
    app.node.get("/metrics").await.expect(404);
}

#[tokio::test]
async fn a_waiting_event_shows_its_age() {
    let app = leadscore().metrics().set("RETRY_DELAYS", "1h,1h,1h,1h").start().await;
    let age = async || app.node.metric("oldest_pending_event_age_seconds").await;
    assert_eq!(age().await, Some(0.0));

    app.receiver().answer(Answer::status(500));
    app.client().submit(&Request::rules_only()).await;

    eventually("the event is a second old", async || age().await >= Some(1.0)).await;
}

#[tokio::test]
async fn the_alert_rules_read_only_metrics_that_exist() {
    let app = leadscore().metrics().start().await;
    let words = include_str!("../../packaging/alerts.yml").split(|c: char| c != '_' && !c.is_alphanumeric());

    let names: Vec<_> = words.filter(|word| word.starts_with("leadscore_")).collect();

    assert!(!names.is_empty());
    for name in names {
        let is_it = |line: &str| line.split(['{', ' ']).next() == Some(name);
        kit::eventually(name, async || app.node.metrics().await.lines().any(is_it)).await;
    }
}

#[tokio::test]
async fn json_logs_carry_the_run_id_as_a_field() {
    let app = leadscore().set("LOG_FORMAT", "json").env("RUST_LOG", "debug").start().await;
    let run_id = app.client().submit(&Request::rules_only()).await;
    app.node.stop().await;

    let lines: Vec<Value> = app.node.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    let of_the_run = lines.iter().filter(|line| line["run_id"] == run_id);
    let mut messages: Vec<_> = of_the_run.map(|line| line["message"].as_str().unwrap()).collect();
    messages.sort_unstable();
    assert_eq!(messages, ["event delivered", "run admitted", "run completed"]);
}

#[tokio::test]
async fn a_background_task_that_keeps_failing_shows_in_the_metrics_until_it_works_again() {
    let app = leadscore().metrics().set("RETENTION", "1s").start().await;
    let of = async |metric: &str, task: &str| {
        app.node.metric(&format!(r#"task_{metric}{{task="{task}"}}"#)).await.unwrap()
    };
    assert_eq!(of("interval_seconds", "recovery").await, 5.0);

    app.database.execute("ALTER TABLE results RENAME TO results_away").await;
    eventually("retention is late", async || of("last_success_age_seconds", "retention").await > 3.0).await;
    assert_eq!(
        (of("last_round_failed", "retention").await, of("last_round_failed", "heartbeat").await),
        (1.0, 0.0)
    );

    app.database.execute("ALTER TABLE results_away RENAME TO results").await;
    eventually("it has worked", async || of("last_success_age_seconds", "retention").await < 3.0).await;
    assert_eq!(app.node.log().matches("a background task is failing").count(), 1);
}
