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
    let own = json!({
        "run_id": run["run_id"], "reproduced": true, "final_score": 75, "degraded": false, "ai_score": null,
        "reasoning": null, "evidence": [], "against": null, "changes": null, "other_changes": null,
    });
    expected.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());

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

async fn explain_with(client: &Client, run: &Value, query: &str) -> Reply {
    let path = EXPLANATION.replace("{run_id}", run["run_id"].as_str().unwrap());
    client.get(&format!("{path}?{query}")).await
}

/// Scores the example's lead as it is on `day`, in the account.
async fn score_on(client: &Client, account: &str, day: &str) -> Value {
    let mut example: Value = serde_json::from_str(include_str!("../../../examples/request.json")).unwrap();
    (example["request_id"], example["account_id"]) = (kit::uuid().into(), account.into());
    example["snapshot"]["captured_at"] = format!("{day}T08:00:00Z").into();
    client.score(&example.into()).await
}

#[tokio::test]
async fn it_has_the_ais_part_in_the_language_asked_for() {
    let app = leadscore().ai().start().await;
    let run = app.client().score(&Request::ai()).await;

    let explained =
        documented("get", EXPLANATION, 200, explain_with(&app.client(), &run, "language=vi").await);

    for field in ["final_score", "ai_score", "reasoning", "evidence"] {
        assert_eq!(explained[field], run["result"][field], "{field}");
    }
    let sentence = format!("AI chấm {} điểm", run["result"]["ai_score"]);
    assert!(explained["summary"].to_string().contains(&sentence), "{}", explained["summary"]);
}

#[tokio::test]
async fn a_run_is_compared_with_the_same_leads_previous_run_or_with_a_named_one() {
    let app = leadscore().start().await;
    let client = app.client();
    let first = score_on(&client, "42", "2026-09-30").await;
    let second = score_on(&client, "42", "2026-10-05").await;
    let of_another_account = score_on(&client, "43", "2026-10-06").await;
    let third = score_on(&client, "42", "2026-10-20").await;
    let against = async |run, other: &str| explain_with(&client, run, &format!("against={other}")).await;

    let change = documented("get", EXPLANATION, 200, against(&third, "previous").await);
    assert_eq!(change["against"]["run_id"], second["run_id"]);
    assert_eq!(change["changes"], json!([{"rule_id": "gone-quiet", "points": -20, "cause": "time"}]));
    assert_eq!(change["summary"][0], "The score fell from 65 to 45 since 5 Oct 2026.");
    assert_eq!(first["result"]["refresh_at"], "2026-10-03T02:15:01.000000Z");

    let since_first = against(&third, first["run_id"].as_str().unwrap()).await.expect(200).json;
    assert_eq!(since_first["changes"].as_array().unwrap().len(), 2);
    assert_eq!(against(&first, "previous").await.expect(200).json["changes"], Value::Null);
    for (other, code) in
        [(of_another_account["run_id"].as_str().unwrap(), "unknown_run"), ("last", "invalid_parameter")]
    {
        let refusal = against(&third, other).await.expect_problem(422, "validation_failed").json;
        assert_eq!([&refusal["errors"][0]["pointer"], &refusal["errors"][0]["code"]], ["/against", code]);
    }
    explain_with(&client, &third, "language=fr").await.expect_problem(422, "validation_failed");
}

#[tokio::test]
async fn another_app_learns_nothing() {
    let app = leadscore().apps(2).start().await;
    let run_id = app.client().submit(&Request::rules_only()).await;

    for run_id in [run_id, kit::uuid(), "7".into()] {
        explain(&app.client_of(1), &run_id).await.expect_problem(404, "run_not_found");
    }
}
