//! The operator's commands for events.

use kit::{Answer, Request};
use serde_json::{Value, json};

use super::{logged, shown_in_state, submit_many, terminal_events, text, wait_for_events};

fn ids(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| text(event, "event_id")).collect()
}

#[tokio::test]
async fn dead_events_are_listed_by_page_and_redelivered_by_app() {
    let app = terminal_events().apps(2).start().await;
    let (first, second) = (app.apps[0].id.as_str(), app.apps[1].id.as_str());
    for (number, receiver) in app.receivers.iter().enumerate() {
        receiver.answer(Answer::status(404));
        submit_many(&app.client_of(number), 3).await;
    }
    wait_for_events(&app, "dead", 6).await;

    let all = app.list(&["list-notifications", "--state", "dead"]).await;
    let page = app.run(&["list-notifications", "--limit", "4"]).await.success().stdout;
    let last = ids(&all)[3];
    assert!(page.ends_with(&format!("--after {last}\n")), "{page}");
    assert_eq!(page.matches("receiver_client_error").count(), 4);
    assert_eq!(app.list(&["list-notifications", "--after", last]).await, all[4..]);
    let run_id = all[1]["run_id"].as_str().unwrap();
    assert_eq!(app.list(&["list-notifications", "--run", run_id]).await, all[1..2]);
    let nothing = app.run(&["list-notifications", "--account", "nobody"]).await.success().stdout;
    assert_eq!(nothing.trim_end(), "No event matches.");

    app.receivers[1].answer_with(kit::MockReceiver::acknowledge);
    let done = app.json(&["redeliver-notification", "--dead", "--app", second]).await;
    assert_eq!(done["redelivered"], 3);
    wait_for_events(&app, "delivered", 3).await;
    let still_dead = app.list(&["list-notifications", "--state", "dead"]).await;
    assert_eq!(still_dead, app.list(&["list-notifications", "--app", first]).await);
    assert_eq!((still_dead.len(), app.receivers[0].call_count()), (3, 3));
}

#[tokio::test]
async fn the_attempt_log_shows_each_manual_redelivery() {
    let app = terminal_events().start().await;
    app.receiver().answer_once(Answer::status(500));
    app.receiver().answer_once(Answer::status(401));
    let run_id = app.client().submit(&Request::rules_only()).await;
    let dead = app.event_in_state(&run_id, "dead").await;
    let event_id = text(&dead, "event_id");

    // First a dead event, then a delivered one.
    for _ in 0..2 {
        app.run(&["redeliver-notification", event_id]).await.success();
        app.event_in_state(&run_id, "delivered").await;
    }

    let event = shown_in_state(&app, &run_id, "delivered").await;
    assert_eq!(logged(&event, "redelivery"), json!([0, 0, 1, 2]));
    assert_eq!(logged(&event, "http_status"), json!([500, 401, 200, 200]));
    assert!(app.run(&["show-notification", event_id]).await.success().stdout.contains("manual redelivery 2"));
    let calls = app.receiver().calls();
    assert!(calls.iter().all(|call| call.body == calls[0].body));
}

#[tokio::test]
async fn a_redelivery_during_an_attempt_outlives_that_attempts_answer() {
    for (answer, status) in
        [(Answer::status(404), 404), (Answer::json(200, json!({"outcome": "stale"})), 200)]
    {
        // With one delivery at a time, the redelivery cannot start until the first attempt has been answered.
        let app = terminal_events().set("DELIVERY_CONCURRENCY", 1).start().await;
        app.receiver().hold();
        let run_id = app.client().submit(&Request::rules_only()).await;
        let in_flight = app.receiver().delivery_for(&run_id).await.json();

        app.run(&["redeliver-notification", text(&in_flight, "event_id")]).await.success();
        app.receiver().answer_once(answer);
        app.receiver().release();

        let event = shown_in_state(&app, &run_id, "delivered").await;
        assert_eq!(logged(&event, "redelivery"), json!([0, 1]));
        assert_eq!(logged(&event, "http_status"), json!([status, 200]));
    }
}

#[tokio::test]
async fn an_unknown_event_or_app_is_named_in_one_line() {
    let installation = terminal_events().migrated().await;
    let id = kit::uuid();

    for command in [
        &["show-notification", &id][..],
        &["redeliver-notification", &id],
        &["redeliver-notification", "--dead", "--app", &id],
        &["list-notifications", "--app", &id],
    ] {
        assert!(installation.run(command).await.failure().contains(&id));
    }
}
