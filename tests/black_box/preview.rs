//! `POST /v1/lead-scoring/preview`.

use kit::{Client, Reply, Request};
use reqwest::Method;
use serde_json::{Value, json};

use crate::leadscore;

const PATH: &str = "/v1/lead-scoring/preview";
const MISSPELT: &str = include_str!("../../examples/preview.json");

async fn preview(client: &Client, body: impl ToString) -> Reply {
    Reply::to(client.request(Method::POST, PATH).body(body.to_string())).await
}

fn body_of(request: &Request) -> Value {
    json!({"snapshot": request.json()["snapshot"], "scoring_config": request.json()["scoring_config"]})
}

#[tokio::test]
async fn a_misspelt_path_is_seen_at_once() {
    let app = leadscore().start().await;
    let reply = preview(&app.client(), MISSPELT).await.expect(200);
    let condition = json!({
        "pointer": "/scoring_config/rules/0", "field": "lead_profile.budjet", "operator": "gte",
        "outcome": "not_matched", "field_absent": true, "expected": 10_000_000, "found": [], "found_count": 0,
        "matched_message": null, "unreadable_code": null, "unreadable_reason": null,
    });
    assert_eq!(reply.json["breakdown"][0]["conditions"], json!([condition]));

    let in_vietnamese = app.client().request(Method::POST, &format!("{PATH}?language=vi")).body(MISSPELT);
    let summary = Reply::to(in_vietnamese).await.expect(200).json["summary"].take();
    assert_eq!(summary[1], "Hồ sơ của khách không có budjet, trong khi quy tắc cần thông tin này.");
}

#[tokio::test]
async fn it_scores_as_a_run_does_but_stores_and_calls_nothing() {
    let app = leadscore().ai().start().await;
    let (client, request) =
        (app.client(), Request::ai().with("/scoring_config/groups", json!([{"id": 1, "max_points": 3}])));
    let request = request.with("/scoring_config/rules/0/group", 1);

    let previewed = preview(&client, body_of(&request)).await.expect(200).json;
    assert_eq!(client.get("/v1/lead-scoring/runs").await.json["runs"], json!([]));
    assert_eq!((app.ai.call_count(), app.receiver().call_count()), (0, 0));

    let run = client.finished(&client.submit(&request).await).await;
    assert_eq!(previewed["groups"][0]["points"], 3);
    for field in ["rule_score", "groups"] {
        assert_eq!(previewed[field], run["result"][field]);
    }
}

#[tokio::test]
async fn it_is_authenticated_and_validated_as_a_run_is() {
    let app = leadscore().start().await;
    let client = app.client();
    Reply::to(client.anonymous(Method::POST, PATH).body(MISSPELT)).await.expect_problem(401, "unauthorized");

    let refused =
        preview(&client, MISSPELT.replace("gte", "over")).await.expect_problem(422, "validation_failed");
    assert_eq!(refused.json["errors"][0]["pointer"], "/scoring_config/rules/0/operator");
    preview(&client, Request::rules_only().body()).await.expect_problem(422, "validation_failed");

    app.run(&["set-app-permission", &app.app().id, "--lead-scoring", "false"]).await.success();
    preview(&client, MISSPELT).await.expect_problem(403, "forbidden");
}
