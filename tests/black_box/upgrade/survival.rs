//! After `migrate`, callers and operators get the answers that the release gave.

use std::collections::{HashMap, HashSet};

use kit::{Reply, Request, SIGNING_SECRET, eventually};
use serde_json::{Value, json, value::RawValue};

use super::fixture::{Fixture, Format, text};

/// Makes a test of each function for each released format.
macro_rules! for_each_format {
    ($($test:ident),*) => {$(
        mod $test {
            #[tokio::test]
            async fn format_1() {
                super::$test(super::Format::One).await;
            }

            #[tokio::test]
            async fn format_2() {
                super::$test(super::Format::Two).await;
            }
        }
    )*};
}

for_each_format!(
    commands_show_the_same_apps_profiles_events_and_attempts,
    the_api_shows_the_same_runs_and_listings,
    an_old_request_replays_and_a_changed_one_conflicts,
    every_event_is_sent_with_its_old_bytes_and_every_live_run_gets_one,
    keys_admins_profiles_and_the_audit_log_keep_their_rows
);

/// Answers may gain fields, so only the recorded ones are compared.
#[track_caller]
fn assert_includes(actual: &Value, recorded: &Value, at: &str) {
    match (actual, recorded) {
        (Value::Object(actual), Value::Object(recorded)) => {
            for (name, value) in recorded {
                let actual = actual.get(name).unwrap_or_else(|| panic!("{at}: no {name}"));
                assert_includes(actual, value, &format!("{at}/{name}"));
            }
        }
        (Value::Array(actual), Value::Array(recorded)) if actual.len() == recorded.len() => {
            for (index, (actual, recorded)) in actual.iter().zip(recorded).enumerate() {
                assert_includes(actual, recorded, &format!("{at}/{index}"));
            }
        }
        _ => assert_eq!(actual, recorded, "{at}"),
    }
}

fn was_live(run: &Value) -> bool {
    run["event_body"].is_null()
}

async fn commands_show_the_same_apps_profiles_events_and_attempts(format: Format) {
    let fixture = Fixture::migrated(format).await;
    // This takes away the masking version that the migration has added.
    let database = &fixture.installation.database;
    database.execute("DELETE FROM ai_profiles WHERE created_by = 'migration'").await;
    fixture.installation.run(&["activate-ai-profile", "2"]).await.success();

    for command in fixture.recorded["commands"].as_array().unwrap() {
        let arguments: Vec<_> = command["arguments"].as_array().unwrap().iter().map(text).collect();
        assert_includes(
            &fixture.installation.json(&arguments).await,
            &command["answer"],
            &arguments.join(" "),
        );
    }
}

async fn the_api_shows_the_same_runs_and_listings(format: Format) {
    let fixture = Fixture::migrated(format).await;
    let node = fixture.installation.serve().await;
    let live: Vec<_> =
        fixture.runs().filter(|(_, run)| was_live(run)).map(|(_, run)| &run["run_id"]).collect();
    assert_eq!(live.len(), 3);
    // The release ended the live runs at its restart, and this binary at another time.
    let forget_its_end = |run: &mut Value| {
        if live.contains(&&run["run_id"]) {
            run.as_object_mut().unwrap().remove("finished_at");
        }
    };

    for get in fixture.recorded["gets"].as_array().unwrap() {
        let (path, mut recorded) = (text(&get["path"]), get["answer"].clone());
        match recorded.get_mut("runs") {
            Some(runs) => runs.as_array_mut().unwrap().iter_mut().for_each(forget_its_end),
            None => forget_its_end(&mut recorded),
        }
        let reply = fixture.client(&node, text(&get["app"])).get(path).await;
        assert_includes(&reply.expect(200).json, &recorded, path);
    }
}

async fn an_old_request_replays_and_a_changed_one_conflicts(format: Format) {
    let fixture = Fixture::migrated(format).await;
    let node = fixture.installation.serve().await;

    for (name, run) in fixture.runs() {
        let (client, body) = (fixture.client(&node, text(&run["app"])), text(&run["request"]));
        let request = Request::from(serde_json::from_str::<Value>(body).unwrap());
        let post = async |body: String| Reply::to(client.prepare(request.id(), body)).await;

        assert_eq!(post(body.into()).await.expect(200).json["run_id"], run["run_id"], "{name}");
        let conflict = post(body.replace("0900000001", "0900000002")).await;
        assert_eq!(conflict.expect_problem(409, "idempotency_conflict").json["run_id"], run["run_id"]);
    }
}

async fn every_event_is_sent_with_its_old_bytes_and_every_live_run_gets_one(format: Format) {
    let fixture = Fixture::load(format).await;
    let Fixture { installation, receiver, .. } = &fixture;
    let events = if format == Format::One { "events" } else { "outbox" };
    installation
        .database
        .execute(&format!("UPDATE {events} SET due_at = created_at WHERE state = 'pending'"))
        .await;
    installation.migrate().await;
    let _node = installation.serve().await;
    let nothing_pending =
        async || installation.list(&["list-notifications", "--state", "pending"]).await.is_empty();

    // Four events were pending, and three runs were live.
    eventually("the pending events are delivered", nothing_pending).await;
    assert_eq!(receiver.take_calls().len(), 7);

    for event in installation.list(&["list-notifications"]).await {
        installation.run(&["redeliver-notification", text(&event["event_id"])]).await.success();
    }
    for (name, run) in fixture.runs() {
        let sent = receiver.delivery_for(text(&run["run_id"])).await;
        assert!(sent.is_signed_with(SIGNING_SECRET), "{name}");
        assert_eq!(sent.header("X-DotB-Webhook-Id").is_some(), run["app"] == "terminal-event", "{name}");
        if was_live(run) {
            assert!(sent.text().contains("failed"), "{name}");
        } else {
            assert_eq!(sent.text(), run["event_body"], "{name}");
        }
    }
}

async fn keys_admins_profiles_and_the_audit_log_keep_their_rows(format: Format) {
    let fixture = Fixture::load(format).await;
    let installation = &fixture.installation;
    let tables = async || {
        let mut tables = json!({});
        for table in ["apps", "ai_profiles", "admins", "audit_log"] {
            tables[table] =
                installation.database.rows(&format!("SELECT * FROM {table} ORDER BY 1")).await.into();
            assert_ne!(tables[table], json!([]));
        }
        tables
    };
    // An active profile would get a successor that masks.
    installation.database.execute("UPDATE ai_profiles SET active = false").await;
    let before = tables().await;

    installation.migrate().await;

    assert_includes(&tables().await, &before, "");
    let (node, app) = (installation.serve().await, &fixture.recorded["apps"]["notification"]);
    fixture.client(&node, "revoked").post(&Request::rules_only()).await.expect(401);
    installation.run(&["rotate-app-key", text(&app["app_id"]), "--commit"]).await.success();
    let run = node.client(text(&app["prepared_key"])).score(&Request::rules_only()).await;
    assert_eq!(run["result"]["final_score"], Request::RULE_SCORE);
}

#[tokio::test]
async fn each_request_keeps_its_text_and_an_account_stores_each_rule_set_once() {
    let fixture = Fixture::load(Format::One).await;
    let database = &fixture.installation.database;
    let before = "SELECT app_id, account_id, body FROM runs JOIN run_requests ON run_id = id ORDER BY id";
    let before = database.rows(before).await;

    fixture.installation.migrate().await;

    let after = "SELECT rule_sets.app_id, rule_sets.account_id, snapshot, body
        FROM runs JOIN rule_sets ON rule_sets.id = rule_set_id ORDER BY runs.id";
    let after = database.rows(after).await;
    assert_eq!(after.len(), before.len());
    let mut distinct = HashSet::new();
    for (old, new) in before.iter().zip(&after) {
        // Compared as text, so that no digit or escape can change unseen.
        let members: HashMap<String, Box<RawValue>> = serde_json::from_str(text(&old["body"])).unwrap();
        assert_eq!(new["snapshot"], members["snapshot"].get());
        assert_eq!(new["body"], members["scoring_config"].get());
        assert_eq!((&new["app_id"], &new["account_id"]), (&old["app_id"], &old["account_id"]));
        distinct.insert([&new["app_id"], &new["account_id"], &new["body"]].map(text));
    }
    assert!(distinct.len() < after.len());
    assert_eq!(database.count("rule_sets").await, distinct.len() as u64);
}
