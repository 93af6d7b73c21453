//! `GET /v1/lead-scoring/runs`

use kit::{Client, Request};
use serde_json::{Value, json};

use crate::leadscore;

async fn page(client: &Client, query: &str) -> Value {
    client.get(&format!("/v1/lead-scoring/runs?{query}")).await.expect(200).json
}

fn run_ids(page: &Value) -> Vec<String> {
    page["runs"].as_array().unwrap().iter().map(|run| run["run_id"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn pages_hold_the_apps_own_runs_oldest_first() {
    let app = leadscore().apps(2).start().await;
    let mut submitted = Vec::new();
    for _ in 0..6 {
        submitted.push(app.client().submit(&Request::rules_only()).await);
        app.client_of(1).submit(&Request::rules_only()).await;
    }

    let mut pages = vec![page(&app.client(), "limit=2").await];
    while let Some(cursor) = pages.last().unwrap()["next_cursor"].as_str() {
        pages.push(page(&app.client(), &format!("limit=2&cursor={cursor}")).await);
    }

    assert_eq!(pages.iter().map(run_ids).collect::<Vec<_>>(), submitted.chunks(2).collect::<Vec<_>>());
}

#[tokio::test]
async fn each_filter_narrows_the_list() {
    let app = leadscore().ai().start().await;
    let client = app.client();
    let plain = client.score(&Request::rules_only().account("trường A&B")).await;
    app.ai.answer(kit::Answer::status(500));
    let degraded = client.score(&Request::ai().subject("L-2")).await;
    app.ai.hold();
    let live = client.post(&Request::ai()).await.expect(202).json;
    app.ai.wait_for_calls(2).await;

    let of = |run: &Value, field: &str| run[field].as_str().unwrap().to_owned();
    for (query, expected) in [
        ("account_id=tr%C6%B0%E1%BB%9Dng+A%26B".into(), vec![&plain]),
        ("subject_ref=L-2".into(), vec![&degraded]),
        (format!("request_id={}", of(&live, "request_id")), vec![&live]),
        ("status=completed".into(), vec![&plain, &degraded]),
        ("status=running".into(), vec![&live]),
        ("status=failed".into(), vec![]),
        ("degraded=true".into(), vec![&degraded]),
        ("degraded=false".into(), vec![&plain]),
        (format!("created_after={}", of(&plain, "created_at")), vec![&degraded, &live]),
        ("created_after=2020-01-01T07:00:00%2B07:00&account_id=42&status=completed".into(), vec![&degraded]),
        ("created_after=0000-01-01T00:00:00%2B23:59".into(), vec![&plain, &degraded, &live]),
        ("created_after=9999-12-31T23:59:59-23:59".into(), vec![]),
        (format!("cursor={}_{}", i64::MAX, kit::uuid()), vec![]),
    ] {
        let expected: Vec<_> = expected.iter().map(|run| of(run, "run_id")).collect();
        assert_eq!(run_ids(&page(&client, &query).await), expected, "{query}");
    }
    let runs = &page(&client, "").await["runs"];
    assert_eq!(json!([runs[0]["finished_at"], runs[2]["finished_at"]]), json!([plain["finished_at"], null]));
}

#[tokio::test]
async fn a_bad_parameter_is_pointed_at() {
    let app = leadscore().start().await;

    for query in ["limit=1001", "cursor=next", "created_after=yesterday", "acount_id=42", "subject_ref=%00"] {
        let reply = app.client().get(&format!("/v1/lead-scoring/runs?{query}")).await;
        let problem = reply.expect_problem(422, "validation_failed").json;
        assert_eq!(problem["errors"][0]["pointer"], format!("/{}", query.split_once('=').unwrap().0));
    }
}

#[tokio::test]
async fn newest_first_pages_backwards_and_include_result_gives_whole_runs() {
    let app = leadscore().ai().start().await;
    let client = app.client();
    let (oldest, middle) = (client.score(&Request::rules_only()).await, client.score(&Request::ai()).await);
    let live = app.hold_a_run(&client, &Request::ai()).await;
    let live = client.get_run(&live).await.json;

    let query = "order=newest&include=result&limit=2";
    let reply = client.get(&format!("/v1/lead-scoring/runs?{query}")).await;
    let first = crate::contracts::documented("get", "/v1/lead-scoring/runs", 200, reply);
    let second = page(&client, &format!("{query}&cursor={}", first["next_cursor"].as_str().unwrap())).await;

    assert_eq!(first["runs"], json!([live, middle]));
    assert_eq!(second, json!({"runs": [oldest], "next_cursor": null}));
    assert_eq!(page(&client, "order=newest").await["runs"][1].get("result"), None);
}

#[tokio::test]
async fn a_page_of_large_results_ends_early_and_loses_no_run() {
    let app = leadscore().apps(2).start().await;
    let group = |number| json!({"id": format!("{number:0>255}"), "max_points": 10});
    for (client, groups, first_page) in [(app.client_of(0), 1, 50..51), (app.client_of(1), 200, 30..40)] {
        let request =
            || Request::rules_only().with("/scoring_config/groups", Value::from_iter((0..groups).map(group)));
        let submitted =
            futures_util::future::join_all((0..50).map(async |_| client.insist(&request()).await)).await;
        app.settled().await;

        let first = page(&client, "include=result&limit=1000").await;
        let mut listed = run_ids(&first);
        assert!(first_page.contains(&listed.len()), "{} runs", listed.len());
        assert!(first.to_string().len() < 2_200_000);
        if let Some(cursor) = first["next_cursor"].as_str() {
            listed.extend(run_ids(&page(&client, &format!("include=result&cursor={cursor}")).await));
        }
        assert!(listed.len() == 50 && submitted.iter().all(|run_id| listed.contains(run_id)));
    }
}
