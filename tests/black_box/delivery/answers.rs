//! What each answer of a receiver does to its event.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use kit::{Answer, Proxy, Request, TestApp};
use serde_json::{Value, json};

use super::{logged, shown_in_state, terminal_events, text};
use crate::leadscore;

/// Gives a new run's first attempt this answer and later ones an acknowledgement, until its event is in `state`.
async fn first_answered(app: &TestApp, answer: Answer, state: &str) -> Value {
    app.receiver().answer_once(answer);
    shown_in_state(app, &app.client().submit(&Request::rules_only()).await, state).await
}

/// How long a new run's event waits after its first attempt.
async fn first_wait(app: &TestApp) -> TimeDelta {
    let run_id = app.client().submit(&Request::rules_only()).await;
    let event = kit::eventually("the first attempt is logged", async || {
        Some(shown_in_state(app, &run_id, "pending").await).filter(|event| event["attempts"] == 1)
    })
    .await;
    let time = |json, field| text(json, field).parse::<DateTime<Utc>>().unwrap();
    let attempt = &event["attempt_log"][0];
    let took = TimeDelta::milliseconds(attempt["duration_ms"].as_i64().unwrap());
    time(&event, "next_attempt_at") - time(attempt, "started_at") - took
}

#[tokio::test]
async fn each_acknowledgement_delivers_and_is_recorded() {
    let app = terminal_events().start().await;

    for outcome in ["accepted", "duplicate", "stale", "ordering_conflict"] {
        let answer = Answer::json(200, json!({"outcome": outcome, "detail": "error: please retry"}));
        assert_eq!(logged(&first_answered(&app, answer, "delivered").await, "outcome"), json!([outcome]));
    }
}

#[tokio::test]
async fn a_client_error_or_a_redirect_is_dead_at_once() {
    let app = terminal_events().start().await;
    let statuses = [301, 307, 400, 401, 404, 409, 422];

    for status in statuses {
        let answer =
            Answer::json(status, json!({"outcome": "accepted"})).header("Location", &app.receiver().url());
        let event = first_answered(&app, answer, "dead").await;
        assert_eq!(event["last_error"], "receiver_client_error");
        assert_eq!(logged(&event, "http_status"), json!([status]));
    }
    assert_eq!(app.receiver().call_count(), statuses.len());
}

#[tokio::test]
async fn a_passing_fault_or_a_2xx_without_an_acknowledgement_is_retried() {
    let app = terminal_events().start().await;

    for (answer, error) in [
        (Answer::status(408), "receiver_busy"),
        (Answer::status(429), "receiver_busy"),
        (Answer::status(500), "receiver_server_error"),
        (Answer::status(503), "receiver_server_error"),
        (Answer::status(204), "invalid_acknowledgement"),
        (Answer::status(200).body("<h1>accepted</h1>"), "invalid_acknowledgement"),
        (Answer::json(200, json!({"outcome": "ok"})), "invalid_acknowledgement"),
        (Answer::json(202, json!({"outcome": "accepted"})), "invalid_acknowledgement"),
    ] {
        assert_eq!(logged(&first_answered(&app, answer, "delivered").await, "error"), json!([error, null]));
    }
}

#[tokio::test]
async fn a_receiver_that_never_answers_is_given_ten_seconds() {
    let app = terminal_events().start().await;

    let event = first_answered(&app, Answer::hang(), "delivered").await;

    assert_eq!(logged(&event, "error"), json!(["timeout", null]));
    assert!(event["attempt_log"][0]["duration_ms"].as_u64().unwrap() >= 10_000);
}

#[tokio::test]
async fn a_broken_connection_is_retried_five_times() {
    let broken = Proxy::start([]);
    broken.cut();
    let app = terminal_events().mapping("url", format!("http://{}/", broken.address())).start().await;

    let event = shown_in_state(&app, &app.client().submit(&Request::rules_only()).await, "dead").await;

    assert_eq!(logged(&event, "error"), json!(vec!["unreachable"; 5]));
}

#[tokio::test]
async fn an_endless_reply_is_cut_off_and_no_reply_is_kept() {
    const PAGE: &str = "a page of the receiver's own secrets ";
    let endless = || Answer::status(200).endless(PAGE.repeat(30), Duration::from_millis(1));
    let (notified, terminal) = (leadscore().start().await, terminal_events().start().await);

    for (app, errors) in [(notified, json!([null])), (terminal, json!(["invalid_acknowledgement", null]))] {
        let event = first_answered(&app, endless(), "delivered").await;
        assert_eq!(logged(&event, "error"), errors);
        assert!(
            event["attempt_log"][0]["duration_ms"].as_u64().unwrap() < 10_000,
            "it was read until the timeout"
        );
        assert!(!(app.database.dump().await + &app.node.log()).contains(PAGE));
    }
}

#[tokio::test]
async fn retry_after_lengthens_the_wait_up_to_an_hour() {
    let app = leadscore().start().await;
    let in_half_an_hour = (Utc::now() + TimeDelta::minutes(30)).format("%a, %d %b %Y %T GMT").to_string();

    for (status, header, seconds) in [
        (503, in_half_an_hour.as_str(), 1700..=1800),
        (429, "600", 599..=600),
        (503, "99999999999", 3599..=3600),
    ] {
        app.receiver().answer(Answer::status(status).header("Retry-After", header));
        let wait = first_wait(&app).await.num_seconds();
        assert!(seconds.contains(&wait), "{header} gave {wait} s");
    }
}

#[tokio::test]
async fn waits_are_spread_by_a_fifth_either_way() {
    let app = leadscore().set("RETRY_DELAYS", "10000s").start().await;
    app.receiver().answer(Answer::status(500));

    let mut waits = Vec::new();
    for _ in 0..8 {
        waits.push(first_wait(&app).await.num_seconds());
    }

    waits.sort_unstable();
    assert!(waits[0] >= 7999 && waits[7] <= 12_000 && waits[7] - waits[0] > 100, "{waits:?}");
}
