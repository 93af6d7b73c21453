//! The default webhook: its bytes, its signature and its five attempts.

use chrono::{NaiveDateTime, TimeDelta, Utc};
use kit::{Answer, MockReceiver, Request, SIGNING_SECRET};
use serde_json::json;

use crate::{leadscore, support::time};

#[tokio::test]
async fn a_notification_names_the_run_and_is_signed_over_its_raw_bytes() {
    let app = leadscore().start().await;
    let (account, started) = ("Trung tâm \"Một\" <&>\u{2028}😀", Utc::now());
    let request = Request::rules_only().account(account);
    let run_id = app.client().submit(&request).await;

    let delivery = app.receiver().delivery_for(&run_id).await;

    assert!(delivery.is_signed_with(SIGNING_SECRET));
    assert_eq!((&*delivery.method, &*delivery.path), ("POST", "/api/v1/internal/lead-scoring/notifications"));
    assert_eq!(delivery.header("Content-Type"), Some("application/json"));
    let sent =
        NaiveDateTime::parse_from_str(delivery.header("X-Webhook-Timestamp").unwrap(), "%Y-%m-%dT%H:%M:%SZ");
    assert!((sent.unwrap().and_utc() - started).abs() < TimeDelta::minutes(5));

    // The result must be there by the time the receiver hears of it.
    let run = app.client().get_run(&run_id).await.json;
    let event = app.event_in_state(&run_id, "delivered").await;
    let expected = json!({
        "event_id": event["event_id"], "app_id": app.app().id, "account_id": account, "request_id": request.id(),
        "run_id": run_id, "status": "completed", "occurred_at": run["finished_at"],
    });
    assert_eq!(delivery.json(), expected);
    time(&expected["occurred_at"]);
    assert_eq!(event["attempts"], 1);
}

#[tokio::test]
async fn each_app_hears_only_of_its_own_runs_under_its_own_secret() {
    let mut app = leadscore().apps(2).start().await;
    let (second, secret) = (app.apps[1].id.clone(), "the-second-apps-own-secret-0123456789");
    let mapping = json!({"url": app.receivers[1].url(), "signing_secret": secret});
    app.map_webhook(&second, mapping);
    app.restart().await;

    let first_run = app.client_of(0).submit(&Request::rules_only()).await;
    let second_run = app.client_of(1).submit(&Request::rules_only()).await;

    app.settled().await;
    assert!(app.receivers[0].delivery_for(&first_run).await.is_signed_with(SIGNING_SECRET));
    assert!(app.receivers[1].delivery_for(&second_run).await.is_signed_with(secret));
    assert_eq!((app.receivers[0].call_count(), app.receivers[1].call_count()), (1, 1));
}

#[tokio::test]
async fn anything_but_a_2xx_is_retried_and_no_redirect_is_followed() {
    let app = leadscore().start().await;
    let elsewhere = MockReceiver::start();
    app.receiver().answer_once(Answer::status(307).header("Location", &elsewhere.url()));
    for status in [404, 500, 204] {
        app.receiver().answer_once(Answer::status(status));
    }

    let run_id = app.client().submit(&Request::rules_only()).await;

    assert_eq!(app.event_in_state(&run_id, "delivered").await["attempts"], 4);
    assert_eq!(elsewhere.call_count(), 0);
}

#[tokio::test]
async fn after_five_attempts_an_event_is_dead_until_it_is_redelivered() {
    let app = leadscore().ai().start().await;
    app.receiver().answer(Answer::status(500));
    let run_id = app.client().submit(&Request::ai()).await;

    let dead = app.event_in_state(&run_id, "dead").await;
    assert_eq!((dead["attempts"].as_u64(), app.receiver().call_count()), (Some(5), 5));
    assert!(dead["last_error"].is_string());

    app.receiver().answer_with(MockReceiver::acknowledge);
    app.run(&["redeliver-notification", dead["event_id"].as_str().unwrap()]).await.success();
    let attempts = kit::within(2, "a redelivery", app.receiver().wait_for_calls(6)).await;

    app.event_in_state(&run_id, "delivered").await;
    assert!(attempts.iter().all(|call| call.body == attempts[0].body && call.is_signed_with(SIGNING_SECRET)));
    assert_eq!(app.ai.call_count(), 2, "a redelivery never scores again");
}
