//! `GET /v1/lead-scoring/usage` and `leadscore usage`.

use kit::{Answer, Client, MockAi, Request, eventually};
use serde_json::{Value, json};

use crate::{contracts::documented, leadscore};

const USAGE: &str = "/v1/lead-scoring/usage";

async fn page(client: &Client, query: &str) -> Value {
    documented("get", USAGE, 200, client.get(&format!("{USAGE}?{query}")).await)
}

/// Each row's account and number of runs.
fn runs_by_account(page: &Value) -> Value {
    page["usage"].as_array().unwrap().iter().map(|row| json!([row["account_id"], row["runs"]])).collect()
}

#[tokio::test]
async fn each_kind_of_run_is_counted_once_and_the_command_agrees() {
    let app = leadscore().apps(2).ai().start().await;
    let (client, hybrid) = (app.client(), Request::ai());
    let run = client.score(&hybrid).await;
    client.post(&hybrid).await.expect(200);
    client.score(&Request::ai().with("/scoring_config/ai_reuse_days", 1)).await;
    client.score(&Request::rules_only()).await;
    app.ai.answer(Answer::status(500));
    client.score(&Request::ai()).await;
    app.client_of(1).score(&Request::rules_only()).await;

    let model = app.ai.calls()[0].json()["model"].take();
    let mut row = json!({
        "day": run["created_at"].as_str().unwrap()[..10], "account_id": "42", "ai_profile_version": 1,
        "model": model, "runs": 4, "hybrid": 2, "reused": 1, "fallbacks": 1,
        "prompt_tokens": 2 * MockAi::PROMPT_TOKENS, "completion_tokens": 2 * MockAi::COMPLETION_TOKENS,
    });
    assert_eq!(page(&client, "").await, json!({"usage": [row], "next_cursor": null}));
    row["app_id"] = app.app().id.clone().into();
    assert_eq!(app.json(&["usage", "--app", &app.app().id]).await, json!({"usage": [row]}));
    assert_eq!(app.run(&["usage"]).await.success().stdout.lines().count(), 3);
}

#[tokio::test]
async fn it_is_filtered_and_paged() {
    let app = leadscore().start().await;
    let client = app.client();
    for account in ["a_1", "b&2", "b&2", "c 3"] {
        client.score(&Request::rules_only().account(account)).await;
    }

    let first = page(&client, "limit=2").await;
    let last = page(&client, &format!("limit=2&cursor={}", first["next_cursor"].as_str().unwrap())).await;

    assert_eq!(runs_by_account(&first), json!([["a_1", 1], ["b&2", 2]]));
    assert_eq!((runs_by_account(&last), &last["next_cursor"]), (json!([["c 3", 1]]), &Value::Null));
    assert_eq!(
        json!([last["usage"][0]["ai_profile_version"], last["usage"][0]["model"]]),
        json!([null, null])
    );
    assert_eq!(runs_by_account(&page(&client, "account_id=b%262").await), json!([["b&2", 2]]));
    assert_eq!(page(&client, "to=2020-01-31").await["usage"], json!([]));
    for (query, pointer) in [
        ("from=30/09/2026", "/from"),
        ("from=2026-09-02&to=2026-09-01", "/from"),
        ("to=%2B12026-01-01", "/to"),
        ("cursor=x", "/cursor"),
        ("acount_id=1", "/acount_id"),
    ] {
        let problem = documented("get", USAGE, 422, client.get(&format!("{USAGE}?{query}")).await);
        assert_eq!(problem["errors"][0]["pointer"], pointer);
    }
}

#[tokio::test]
async fn totals_outlive_a_lead_and_retention_and_go_with_their_account() {
    let mut app = leadscore().start().await;
    let id = app.app().id.clone();
    for (account, subject) in [("a", "L-1"), ("a", "L-2"), ("b", "L-1")] {
        app.client().score(&Request::rules_only().account(account).subject(subject)).await;
    }
    let totals = json!([["a", 2], ["b", 1]]);

    app.run(&["delete-subject", &id, "a", "L-1", "--yes"]).await.success();
    assert_eq!(runs_by_account(&page(&app.client(), "").await), totals);

    app.set("RETENTION", "1s");
    app.restart().await;
    eventually("every run has expired", async || app.database.count("runs").await == 0).await;
    assert_eq!(runs_by_account(&page(&app.client(), "").await), totals);

    app.run(&["delete-account", &id, "a", "--yes"]).await.success();
    assert_eq!(runs_by_account(&page(&app.client(), "").await), json!([["b", 1]]));
}
