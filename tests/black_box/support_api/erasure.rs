//! `POST /v1/lead-scoring/erasures`, and its permission.

use chrono::{DateTime, FixedOffset};
use kit::{Client, Reply, Request, TestApp};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{contracts::documented, leadscore};

const ERASURES: &str = "/v1/lead-scoring/erasures";

async fn erase(client: &Client, body: impl ToString) -> Reply {
    Reply::to(client.request(Method::POST, ERASURES).body(body.to_string())).await
}

async fn permit(app: &TestApp, allowed: &str) -> Value {
    app.json(&["set-app-permission", &app.app().id, "--erasure", allowed]).await
}

#[tokio::test]
async fn only_an_app_with_the_permission_may_erase() {
    let app = leadscore().start().await;
    let (client, account) = (app.client(), json!({"account_id": "42"}));
    let run_id = client.submit(&Request::rules_only()).await;

    erase(&app.node.client("wrong"), &account).await.expect_problem(401, "unauthorized");
    let problem = documented("post", ERASURES, 403, erase(&client, &account).await);
    assert!(problem["detail"].as_str().unwrap().contains("erasure permission"));
    let shown = permit(&app, "true").await;
    assert_eq!(json!([shown["erasure"], shown["lead_scoring"]]), json!([true, true]));
    erase(&client, json!({"account_id": "43"})).await.expect(200);
    permit(&app, "false").await;
    erase(&client, &account).await.expect_problem(403, "forbidden");

    client.get_run(&run_id).await.expect(200);
    assert_eq!(app.run(&["set-app-permission", &app.app().id]).await.code, Some(2));
}

#[tokio::test]
async fn it_erases_only_its_scope_is_safe_to_repeat_and_is_audited() {
    let app = leadscore().apps(2).ai().start().await;
    permit(&app, "true").await;
    let (client, lead) = (app.client(), || Request::rules_only().subject("lead-to-forget"));
    client.score(&lead()).await;
    let other_lead = client.submit(&Request::rules_only()).await;
    let other_account = client.submit(&lead().account("43")).await;
    let other_app = app.client_of(1).submit(&lead()).await;
    let live = app.hold_a_run(&client, &Request::ai().subject("lead-to-forget")).await;

    let subject = json!({"account_id": "42", "subject_ref": "lead-to-forget"});
    for runs in [2, 0] {
        let reply = documented("post", ERASURES, 200, erase(&client, &subject).await);
        assert_eq!(reply, json!({"runs_erased": runs, "more": false}));
    }
    client.get_run(&live).await.expect(404);
    client.get_run(&other_lead).await.expect(200);

    assert_eq!(erase(&client, "\u{feff}{\"account_id\": \"42\"}").await.expect(200).json["runs_erased"], 1);
    client.get_run(&other_account).await.expect(200);
    app.client_of(1).get_run(&other_app).await.expect(200);

    let audit =
        app.database.rows("SELECT author, action, detail FROM audit_log WHERE action LIKE '%erased'").await;
    assert_eq!(audit.len(), 3);
    assert!(audit.iter().all(|entry| entry["author"] == format!("app:{}", app.app().id)));
    assert!(!format!("{audit:?}{}", app.node.log()).contains("lead-to-forget"));
}

#[tokio::test]
async fn a_slip_never_widens_an_erasure_to_the_account() {
    let app = leadscore().start().await;
    permit(&app, "true").await;
    let run_id = app.client().submit(&Request::rules_only()).await;

    for (body, pointer) in [
        (r#"{"account_id": "42", "subject_ref": null}"#, "/subject_ref"),
        (r#"{"account_id": "42", "subject_ref": ""}"#, "/subject_ref"),
        (r#"{"account_id": "42", "subjectRef": "L-9"}"#, "/subjectRef"),
        (r#"{"account_id": "43", "account_id": "42"}"#, ""),
        (r#"{"account_id": "42", "before": null}"#, "/before"),
        (r#"{"account_id": "42", "before": "2099-01-01"}"#, "/before"),
        (r#"{"account_id": "42", "before": 4070908800}"#, "/before"),
        (r#"{"subject_ref": "L-9"}"#, "/account_id"),
        (r#"["42"]"#, ""),
    ] {
        let problem = documented("post", ERASURES, 422, erase(&app.client(), body).await);
        assert_eq!(problem["errors"][0]["pointer"], pointer, "{body}");
    }
    app.client().get_run(&run_id).await.expect(200);
}

#[tokio::test]
async fn with_a_time_the_route_and_each_command_erase_only_the_runs_created_before_it() {
    let app = leadscore().start().await;
    permit(&app, "true").await;
    let (client, id) = (app.client(), &app.app().id);
    let mut runs = Vec::new();
    for _ in 0..6 {
        runs.push(client.score(&Request::rules_only().subject("L-9")).await);
    }
    app.settled().await;
    let created = |run: usize| runs[run]["created_at"].as_str().unwrap();
    let in_vietnam = DateTime::parse_from_rfc3339(created(2))
        .unwrap()
        .with_timezone(&FixedOffset::east_opt(7 * 3600).unwrap());

    for body in [
        json!({"account_id": "42", "subject_ref": "L-9", "before": created(1)}),
        json!({"account_id": "42", "before": in_vietnam.to_rfc3339()}),
    ] {
        let reply = documented("post", ERASURES, 200, erase(&client, body).await);
        assert_eq!(reply, json!({"runs_erased": 1, "more": false}));
    }
    let commands: [&[&str]; 3] =
        [&["delete-subject", id, "42", "L-9"], &["delete-account", id, "42"], &["delete-app", id]];
    for (command, kept) in commands.into_iter().zip(3..) {
        let command = [command, &["--yes", "--before", created(kept)]].concat();
        assert_eq!(app.json(&command).await, json!({"deleted_runs": 1}));
    }

    client.get_run(runs[5]["run_id"].as_str().unwrap()).await.expect(200);
    let usage = client.get("/v1/lead-scoring/usage").await.json["usage"].take();
    assert_eq!(usage.as_array().unwrap().iter().filter_map(|day| day["runs"].as_u64()).sum::<u64>(), 6);
    assert_eq!(app.run(&["delete-app", id, "--yes", "--before", "yesterday"]).await.code, Some(2));
}
