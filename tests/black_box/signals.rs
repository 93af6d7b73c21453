//! `SIGUSR1`, `SIGUSR2` and `SIGHUP`. The signals that stop the daemon are in `draining`.

use std::fs;

use kit::{Answer, MockReceiver, Request, SIGNING_SECRET, Signal, TestApp, eventually};
use serde_json::json;

use crate::{leadscore, support::assert_hybrid};

const NEW_SECRET: &str = "the-secret-after-the-reload-0123456789";

async fn reload(app: &TestApp) {
    app.node.signal(Signal::HUP);
    app.node.wait_for_log("reloaded").await;
}

#[tokio::test]
async fn sigusr1_ends_a_run_that_nobody_holds_and_leaves_live_ones() {
    let app = leadscore().ai().start().await;
    let client = app.client();
    let orphan = client.submit(&Request::rules_only()).await;
    app.settled().await;
    let live = app.hold_a_run(&client, &Request::ai()).await;
    let rewind = "INSERT INTO live_runs (run_id, app_id, node_id, created_at, running)
        SELECT run_id, app_id, (SELECT id FROM nodes), created_at, false FROM results; DELETE FROM results";
    app.database.execute(rewind).await;

    app.node.signal(Signal::USR1);

    app.node.wait_for_log("SIGUSR1").await;
    assert_eq!(client.finished(&orphan).await["error"]["error_code"], "worker_interrupted");
    assert_eq!(app.receiver().wait_for_calls(2).await[1].json()["status"], "failed");
    app.ai.release();
    assert_hybrid(&app, &client.finished(&live).await).await;
}

#[tokio::test]
async fn sigusr2_redelivers_the_dead_events_only() {
    let app = leadscore().apps(2).start().await;
    let delivered = app.client().submit(&Request::rules_only()).await;
    app.settled().await;
    for number in 0..2 {
        app.receivers[number].answer(Answer::status(500));
        app.client_of(number).submit(&Request::rules_only()).await;
    }
    app.settled().await;
    assert_eq!(app.database.count_events("dead").await, 2);
    app.receivers.iter().for_each(|receiver| receiver.answer_with(MockReceiver::acknowledge));

    app.node.signal(Signal::USR2);

    eventually("all are delivered", async || app.database.count_events("delivered").await == 3).await;
    assert_eq!(app.receiver().deliveries_for(&delivered).len(), 1);
}

#[tokio::test]
async fn sighup_sends_a_live_runs_event_to_the_new_url_with_the_new_secret() {
    let mut app = leadscore().ai().settings_in_file().start().await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;
    let (app_id, moved) = (app.app().id.clone(), MockReceiver::start());
    app.map_webhook(&app_id, json!({"url": moved.url(), "signing_secret": NEW_SECRET}));

    reload(&app).await;
    app.ai.release();

    assert!(moved.delivery_for(&run_id).await.is_signed_with(NEW_SECRET));
    assert_eq!(app.receiver().call_count(), 0);
}

#[tokio::test]
async fn sighup_brings_in_a_new_app_and_a_provider_key() {
    let mut app = leadscore().ai().settings_in_file().start().await;
    let newcomer = app.create_app("newcomer").await;
    let client = app.node.client(&newcomer.key);
    client.post(&Request::ai()).await.expect_problem(503, "callback_unavailable");
    let (mapping, keys) = (app.receiver().mapping(), json!({app.ai.url(): "sk-reloaded"}));
    app.map_webhook(&newcomer.id, mapping);
    app.set("PROVIDER_KEYS", keys);

    reload(&app).await;

    assert_hybrid(&app, &client.score(&Request::ai()).await).await;
    assert_eq!(app.ai.calls()[0].header("Authorization"), Some("Bearer sk-reloaded"));
}

#[tokio::test]
async fn sighup_with_a_bad_file_keeps_the_old_settings() {
    let app = leadscore().settings_in_file().start().await;
    fs::write(app.settings_file(), format!("[app_webhooks.x]\nsigning_secret = \"{NEW_SECRET}")).unwrap();

    app.node.signal(Signal::HUP);

    app.node.wait_for_log("not valid TOML").await;
    let run_id = app.client().submit(&Request::rules_only()).await;
    assert!(app.receiver().delivery_for(&run_id).await.is_signed_with(SIGNING_SECRET));
    assert!(!app.node.log().contains(NEW_SECRET));
}

#[tokio::test]
async fn sighup_warns_where_the_environment_overrides_the_file() {
    let app = leadscore().settings_in_file().env("AI_PLATFORM_PROVIDER_KEYS", "{}").start().await;

    app.node.signal(Signal::HUP);

    assert!(app.node.wait_for_log("AI_PLATFORM_PROVIDER_KEYS").await.contains("WARN"));
}

#[tokio::test]
async fn sighup_without_a_file_harms_nothing() {
    let app = leadscore().start().await;

    app.node.signal(Signal::HUP);

    app.node.wait_for_log("SIGHUP").await;
    app.receiver().delivery_for(&app.client().submit(&Request::rules_only()).await).await;
}
