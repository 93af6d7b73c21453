//! What retention does with an event that has not been delivered.

use chrono::{TimeDelta, Utc};
use kit::{Answer, MockReceiver, Request, TestApp, eventually};
use serde_json::{Value, json};

use crate::leadscore;

/// The number of events that the audit log reports as expired, for the first app.
async fn audited_events(app: &TestApp) -> u64 {
    let rows =
        app.database.rows("SELECT subject, detail FROM audit_log WHERE action = 'events_expired'").await;
    let events = |row: &Value| {
        assert_eq!(row["subject"], app.app().id);
        serde_json::from_str::<Value>(row["detail"].as_str().unwrap()).unwrap()["events"].as_u64().unwrap()
    };
    rows.iter().map(events).sum()
}

async fn wait_until_no_run_is_left(app: &TestApp) {
    eventually("the runs have expired", async || app.database.count("runs").await == 0).await;
}

#[tokio::test]
async fn expiry_waits_for_an_event_whose_retry_is_not_yet_due() {
    let app = leadscore().set("RETENTION", "1s").set("RETRY_DELAYS", "5s,5s,5s,5s").start().await;
    let mut attempted = std::collections::HashSet::new();
    app.receiver().answer_with(move |call| {
        if attempted.insert(call.body.clone()) {
            Answer::status(500)
        } else {
            MockReceiver::acknowledge(call)
        }
    });

    for _ in 0..10 {
        app.client().submit(&Request::rules_only()).await;
    }

    wait_until_no_run_is_left(&app).await;
    assert_eq!((app.receiver().call_count(), audited_events(&app).await), (20, 0));
}

#[tokio::test]
async fn expiry_waits_for_one_retry_schedule_at_most() {
    let app = leadscore().set("RETENTION", "24h").set("RETRY_DELAYS", "1h,1h,1h,1h").start().await;
    app.receiver().answer(Answer::status(500));
    let mut runs = Vec::new();
    for _ in 0..2 {
        runs.push(app.client().submit(&Request::rules_only()).await);
    }
    app.receiver().wait_for_calls(2).await;
    app.node.stop().await;
    for (run_id, hours_old) in runs.iter().zip([27, 29]) {
        let (id, time) = (app.database.id(run_id), (Utc::now() - TimeDelta::hours(hours_old)).to_rfc3339());
        app.database.execute(&format!("UPDATE runs SET created_at = '{time}' WHERE id = {id}")).await;
    }

    assert_eq!(app.json(&["purge"]).await["deleted_runs"], 1);

    assert_eq!(app.database.rows("SELECT id FROM runs").await, [json!({"id": runs[0]})]);
    assert_eq!(audited_events(&app).await, 1);
}

#[tokio::test]
async fn an_event_that_expires_undelivered_is_logged_counted_and_audited() {
    let app =
        leadscore().apps(2).terminal_events().metrics().set("RETENTION", "2s").set("LOG_FORMAT", "json");
    let app = app.start().await;
    app.receiver().answer(Answer::status(401));

    for caller in [0, 0, 0, 1] {
        app.client_of(caller).submit(&Request::rules_only()).await;
    }

    wait_until_no_run_is_left(&app).await;
    assert_eq!(audited_events(&app).await, 3);
    let expired = async |number: usize| {
        let series = format!(r#"undelivered_events_expired_total{{app_id="{}"}}"#, app.apps[number].id);
        app.node.metric(&series).await.unwrap_or(0.0)
    };
    eventually("the metric counts them", async || expired(0).await == 3.0).await;
    assert_eq!(expired(1).await, 0.0);
    app.node.stop().await;
    let lines: Vec<Value> = app.node.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of_the_app = lines.iter().filter(|line| line["app_id"] == app.app().id);
    assert_eq!(of_the_app.filter_map(|line| line["events"].as_u64()).sum::<u64>(), 3);
}

#[tokio::test]
async fn purge_with_compact_rebuilds_the_file_once() {
    let mut app = leadscore().sqlite().start().await;
    app.client().submit(&Request::rules_only()).await;
    app.settled().await;
    app.node.stop().await;
    app.set("RETENTION", "1ms");
    // SQLite adds one to this number at each rebuild.
    let rebuilds =
        async || app.database.rows("PRAGMA schema_version").await[0]["schema_version"].as_u64().unwrap();
    let before = rebuilds().await;

    assert_eq!(app.json(&["purge", "--compact"]).await["deleted_runs"], 1);

    assert_eq!(rebuilds().await, before + 1);
}
