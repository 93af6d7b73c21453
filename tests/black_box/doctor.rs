//! `doctor` finds each fault of an installation, and says how to mend it.

use kit::{Answer, Installation, Request};
use serde_json::Value;

use crate::leadscore;

/// The findings that are not `ok`, each as `status check: detail`, and whether the command succeeded.
async fn complaints(installation: &Installation) -> (Vec<String>, bool) {
    let output = installation.run(&["doctor", "--json"]).await;
    let findings: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    let line = |finding: &Value| {
        let [status, check, detail] = ["status", "check", "detail"].map(|key| finding[key].as_str().unwrap());
        (status != "ok").then(|| format!("{status} {check}: {detail}"))
    };
    (findings.iter().filter_map(line).collect(), output.code == Some(0))
}

async fn assert_only_complaint(installation: &Installation, start: &str, advice: &str) {
    let (complaints, passed) = complaints(installation).await;
    assert!(
        matches!(&*complaints, [only] if only.starts_with(start) && only.contains(advice)),
        "{complaints:?}"
    );
    assert_eq!(passed, start.starts_with("warning"));
}

#[tokio::test]
async fn a_sound_installation_passes_and_each_missing_setting_is_named() {
    let mut app = leadscore().aihub().start().await;
    assert_eq!(complaints(&app).await, (vec![], true));

    app.set("SHUTDOWN_GRACE", "2m");
    assert_only_complaint(&app, "warning shutdown_grace", "AI_PLATFORM_SHUTDOWN_GRACE").await;
    app.unset("SHUTDOWN_GRACE");

    app.unset("AIHUB_URL");
    assert_only_complaint(&app, "failed ai_key", "AI_PLATFORM_AIHUB_URL").await;

    app.activate_ai(&["--provider", "openai-compatible", "--url", &app.ai.url()]).await;
    assert_only_complaint(&app, "warning ai_key", "AI_PLATFORM_PROVIDER_KEYS").await;

    app.run(&["deactivate-ai-profile"]).await.success();
    assert_only_complaint(&app, "warning ai_profile", "create-ai-profile").await;
}

#[tokio::test]
async fn dead_events_and_an_unmapped_app_are_found() {
    let app = leadscore().aihub().start().await;
    app.receiver().answer(Answer::status(500));
    app.event_in_state(&app.client().submit(&Request::rules_only()).await, "dead").await;
    assert_only_complaint(&app, "warning events", "redeliver-notification --dead").await;

    app.run(&["delete-account", &app.app().id, Request::ACCOUNT, "--yes"]).await.success();
    let unmapped = app.create_app("unmapped").await;
    assert_only_complaint(&app, "failed mapping", &unmapped.id).await;
}

#[tokio::test]
async fn events_that_wait_for_another_protocol_are_found() {
    let app = leadscore().aihub().set("RETRY_DELAYS", "1h").start().await;
    app.receiver().answer(Answer::status(500));
    app.client().score(&Request::rules_only()).await;

    app.database.execute("UPDATE outbox SET protocol = 'terminal-event'").await;

    assert_only_complaint(&app, "failed events", "pending events for terminal-event").await;
}

#[tokio::test]
async fn a_missing_schema_and_a_missing_database_are_told_apart() {
    let mut installation = leadscore().install().await;
    assert_only_complaint(&installation, "failed schema", "leadscore migrate").await;

    installation.set("DATABASE_URL", "sqlite://elsewhere.db");
    assert_only_complaint(&installation, "failed database", "AI_PLATFORM_DATABASE_URL").await;
}

#[tokio::test]
async fn a_receiver_or_a_provider_where_nothing_listens_gets_a_warning() {
    let mut app = leadscore().aihub().start().await;
    // The socket is bound, so that no other test gets its port, and it does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (id, closed) = (app.app().id.clone(), format!("http://{}", socket.local_addr().unwrap()));

    app.set("AIHUB_URL", &*closed);
    assert_only_complaint(&app, "warning ai_provider", "cannot connect to 127.0.0.1:").await;

    let (provider, mut mapping) = (app.ai.url(), app.receiver().mapping());
    mapping["url"] = closed.into();
    app.set("AIHUB_URL", provider);
    app.map_webhook(&id, mapping);
    assert_only_complaint(&app, "warning receiver", &id).await;
    assert_eq!(app.ai.call_count(), 0);
}

#[tokio::test]
async fn a_database_that_takes_no_writes_fails() {
    kit::require_own_postgres!();
    let app = leadscore().own_postgres().aihub().start().await;

    app.database.own_server().refuse_writes(true).await;

    assert_only_complaint(&app, "failed database", "read-only").await;
}
