//! Secrets in files, and the warnings about settings that look like mistakes.

use std::fs;

use kit::{Installation, Request, SIGNING_SECRET, Signal};
use serde_json::json;

use crate::leadscore;

/// Writes a file in the installation's folder, and returns its path.
fn save(installation: &Installation, name: &str, text: impl AsRef<[u8]>) -> String {
    let path = installation.folder().join(name);
    fs::write(&path, text).unwrap();
    path.display().to_string()
}

#[tokio::test]
async fn secrets_come_from_files_without_their_final_newline_and_are_reloaded() {
    let mut app = leadscore().ai().start().await;
    let secret = save(&app, "secret", format!("{SIGNING_SECRET}\n"));
    let webhooks = json!({ &app.app().id: {"url": app.receiver().url(), "signing_secret_file": secret} });
    let keys = json!({ app.ai.url(): "sk-from-a-file" });
    let url = app.database.url().to_owned();
    for (name, text) in
        [("DATABASE_URL", url), ("APP_WEBHOOKS", webhooks.to_string()), ("PROVIDER_KEYS", keys.to_string())]
    {
        let path = save(&app, name, text + "\n");
        app.unset(name);
        app.set(&format!("{name}_FILE"), path);
    }
    app.restart().await;

    let run_id = app.client().submit(&Request::ai()).await;
    assert!(app.receiver().delivery_for(&run_id).await.is_signed_with(SIGNING_SECRET));
    assert_eq!(app.ai.calls()[0].header("Authorization"), Some("Bearer sk-from-a-file"));
    assert!(!app.node.log().contains("not a setting"), "{}", app.node.log());

    let next_secret = "n".repeat(32);
    save(&app, "secret", &next_secret);
    app.node.signal(Signal::HUP);
    app.node.wait_for_log("settings reloaded").await;
    let run_id = app.client().submit(&Request::rules_only()).await;
    assert!(app.receiver().delivery_for(&run_id).await.is_signed_with(&next_secret));
}

#[tokio::test]
async fn in_development_the_start_and_doctor_warn_of_settings_that_look_like_mistakes() {
    let mut installation = leadscore().sqlite().install().await;
    installation.unset("DATABASE_URL");
    installation.env("DATABASE_URL", "postgres://crm:hunter2@127.0.0.1/crm");
    installation.set("RETENTON", "hunter2");
    let receiver = kit::MockReceiver::start();
    let mapping = json!({"url": receiver.url(), "signing_secret": format!("{SIGNING_SECRET}\n")});
    installation.map_webhook(&kit::uuid(), mapping);
    installation.migrate().await;

    let node = installation.serve().await;
    let report = installation.run(&["doctor"]).await.success().stdout;

    for (text, level) in [(node.log(), "WARN"), (report, "warning")] {
        for warning in
            ["DATABASE_URL is set, but", "Did you mean AI_PLATFORM_RETENTION?", "ends with a newline"]
        {
            assert!(
                text.lines().any(|line| line.contains(level) && line.contains(warning)),
                "{warning}: {text}"
            );
        }
        let file = installation.folder().canonicalize().unwrap().join("leadscore.db");
        assert!(text.contains(&format!("SQLite file {}", file.display())), "{text}");
        assert!(!text.contains("hunter2") && !text.contains(SIGNING_SECRET), "{text}");
    }
}

#[tokio::test]
async fn production_refuses_database_url_without_ours_and_creates_no_file() {
    let mut installation = leadscore().sqlite().set("ENVIRONMENT", "production").install().await;
    installation.env("DATABASE_URL", "postgres://crm:hunter2@127.0.0.1/crm");
    installation.migrate().await;
    installation.unset("DATABASE_URL");

    for command in ["migrate", "serve", "doctor", "list-apps"] {
        let line = installation.run(&[command]).await.failure();
        assert!(line.contains("Set AI_PLATFORM_DATABASE_URL") && !line.contains("hunter2"), "{line}");
    }
    assert_eq!(installation.folder().read_dir().unwrap().count(), 0);
}
