//! What the commands say when they cannot do as asked, and what they leave in the audit log.

use serde_json::json;

use crate::{leadscore, support::audit_log};

const PROFILE: &[&str] = &["create-ai-profile", "--provider", "aihub", "--model", "m"];

#[tokio::test]
async fn a_bad_setting_is_named_and_its_secret_is_not() {
    let short_secret = json!({kit::uuid(): {"url": "https://crm.example/hook", "signing_secret": "hunter2"}});
    for (name, value) in [
        ("APP_WEBHOOKS", short_secret),
        ("PROVIDER_KEYS", json!("{\"https://ai.example\": hunter2")),
        ("DATABASE_URL", json!("mysql://crm:hunter2@127.0.0.1/crm")),
        ("RETRY_DELAYS", json!("soon")),
        ("MAX_LIVE_RUNS", json!(0)),
        ("LISTEN", json!("everywhere")),
    ] {
        let installation = leadscore().sqlite().set(name, value).install().await;

        let line = installation.run(&["serve"]).await.failure();

        assert!(line.contains(&format!("AI_PLATFORM_{name}")) && !line.contains("hunter2"), "{line}");
    }
}

#[tokio::test]
async fn a_bad_command_gets_one_line_that_says_how_to_mend_it() {
    let installation = leadscore().migrated().await;
    let nobody = kit::uuid();

    for (arguments, advice) in [
        (&["serv"][..], "'serve'"),
        (&["create-app"], "--name"),
        (&["revoke-app-key", "7"], "UUID"),
        (&["revoke-app-key", &nobody], "list-apps"),
        (&["delete-app", &nobody, "--yes"], "list-apps"),
        (&["activate-ai-profile", "3"], "list-ai-profiles"),
        (&["create-ai-profile", "--provider", "openai-compatible", "--model", "m"], "--url"),
        (&["redeliver-notification", &nobody], "list-notifications"),
    ] {
        let line = installation.run(arguments).await.failure();
        assert!(line.contains(advice), "{arguments:?}: {line}");
    }
    assert_eq!(audit_log(&installation).await, [""; 0]);
}

#[tokio::test]
async fn output_that_nobody_reads_is_no_success_and_a_lost_key_is_told() {
    let installation = leadscore().migrated().await;
    let app = installation.create_app("crm").await;
    let unread = |arguments: &[&str]| {
        let (_, writer) = std::io::pipe().unwrap();
        let output = installation.command(arguments).stdout(writer).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };

    assert_eq!(unread(&["list-apps"]), (Some(141), String::new()));
    let (code, complaint) = unread(&["rotate-app-key", &app.id]);
    assert!(code == Some(1) && complaint.contains("the new key was not printed"), "{complaint}");
}

#[tokio::test]
async fn every_change_is_audited_and_none_is_made_without_its_entry() {
    let changes = |app: &str| -> Vec<(Vec<String>, &str)> {
        let changes: [(&[&str], _); 10] = [
            (&["create-app", "--name", "second"], "app_created"),
            (&["rotate-app-key", app], "app_key_rotated"),
            (&["rotate-app-key", app, "--prepare"], "app_key_prepared"),
            (&["rotate-app-key", app, "--commit"], "app_key_committed"),
            (&["set-app-permission", app, "--lead-scoring", "false"], "app_permission_set"),
            (&["revoke-app-key", app], "app_key_revoked"),
            (PROFILE, "ai_profile_created"),
            (&["activate-ai-profile", "1"], "ai_profile_activated"),
            (&["deactivate-ai-profile"], "ai_profile_deactivated"),
            (&["delete-app", app, "--yes"], "app_deleted"),
        ];
        changes.map(|(words, action)| (words.iter().map(ToString::to_string).collect(), action)).into()
    };
    let installation = leadscore().migrated().await;
    let (app, database) = (installation.create_app("first").await, &installation.database);
    database.execute("CREATE TABLE audit_is_broken (yes integer)").await;
    let refusal = if database.is_postgres() {
        "IF EXISTS (SELECT 1 FROM audit_is_broken) THEN RAISE 'refused'; END IF"
    } else {
        "SELECT RAISE(ABORT, 'refused') FROM audit_is_broken"
    };
    database.trigger("INSERT ON audit_log", "true", refusal).await;
    let state = async || {
        let apps = database.rows("SELECT * FROM apps ORDER BY id").await;
        (apps, database.rows("SELECT * FROM ai_profiles").await)
    };

    for (words, action) in changes(&app.id) {
        let (arguments, before): (Vec<_>, _) = (words.iter().map(String::as_str).collect(), state().await);
        database.execute("INSERT INTO audit_is_broken VALUES (1)").await;
        installation.run(&arguments).await.failure();
        assert_eq!(state().await, before, "{action}");

        database.execute("DELETE FROM audit_is_broken").await;
        installation.run(&arguments).await.success();
        let entry = audit_log(&installation).await.pop().unwrap();
        assert!(entry.starts_with("cli:") && entry.contains(&format!(" {action} ")), "{entry}");
    }
}

#[tokio::test]
async fn an_app_can_be_mapped_before_it_is_created() {
    let (mut installation, receiver) = (leadscore().migrated().await, kit::MockReceiver::start());
    let id = kit::uuid();
    installation.map_webhook(&id, receiver.mapping());
    let node = installation.serve().await;

    let app = kit::App::from(installation.json(&["create-app", "--name", "crm", "--id", &id]).await);

    assert_eq!(app.id, id);
    let line = installation.run(&["create-app", "--name", "again", "--id", &id]).await.failure();
    assert!(line.contains("already an app"), "{line}");
    receiver.delivery_for(&node.client(&app.key).submit(&kit::Request::rules_only()).await).await;
}

#[tokio::test]
async fn erasing_a_lead_that_matches_nothing_says_so() {
    let installation = leadscore().migrated().await;
    let app = installation.create_app("crm").await;

    let printed = installation.run(&["delete-subject", &app.id, "7", "nobody", "--yes"]).await.success();

    assert!(printed.stdout.contains("nothing was erased"), "{printed:?}");
}
