//! `GET /v1/lead-scoring/runs/{run_id}/explanation`

use kit::{Client, Reply, Request};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{contracts::documented, leadscore};

const EXPLANATION: &str = "/v1/lead-scoring/runs/{run_id}/explanation";

async fn explain(client: &Client, run_id: &str) -> Reply {
    client.get(&EXPLANATION.replace("{run_id}", run_id)).await
}

#[tokio::test]
async fn it_is_the_preview_of_the_stored_request() {
    let app = leadscore().start().await;
    let example: Value = serde_json::from_str(include_str!("../../../examples/request.json")).unwrap();
    let run = app.client().score(&example.clone().into()).await;
    let body = json!({"snapshot": example["snapshot"], "scoring_config": example["scoring_config"]});
    let preview = app.client().request(Method::POST, "/v1/lead-scoring/preview").body(body.to_string());
    let mut expected = Reply::to(preview).await.expect(200).json;
    (expected["run_id"], expected["reproduced"]) = (run["run_id"].clone(), true.into());

    let reply = explain(&app.client(), run["run_id"].as_str().unwrap()).await;

    assert_eq!(documented("get", EXPLANATION, 200, reply), expected);
    assert_eq!(expected["rule_score"], 75);
}

#[tokio::test]
async fn reproduced_is_false_if_the_stored_breakdown_differs_and_null_without_one() {
    let app = leadscore().ai().start().await;
    let run = app.client().score(&Request::rules_only()).await;
    app.database.execute(r#"UPDATE results SET result = replace(result, '"matched"', '"unreadable"')"#).await;
    let live = app.hold_a_run(&app.client(), &Request::ai()).await;

    for (run_id, reproduced) in [(run["run_id"].as_str().unwrap(), json!(false)), (&live, json!(null))] {
        let explanation = documented("get", EXPLANATION, 200, explain(&app.client(), run_id).await);
        assert_eq!(explanation["reproduced"], reproduced);
    }
}

#[tokio::test]
async fn another_app_learns_nothing() {
    let app = leadscore().apps(2).start().await;
    let run_id = app.client().submit(&Request::rules_only()).await;

    for run_id in [run_id, kit::uuid(), "7".into()] {
        explain(&app.client_of(1), &run_id).await.expect_problem(404, "run_not_found");
    }
}
