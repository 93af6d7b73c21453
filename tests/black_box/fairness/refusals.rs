//! What a refused caller and the operator are told.

use std::time::Duration;

use kit::{Answer, Reply, Request};

use super::{ai_run_of, fill, retry_after, score};
use crate::leadscore;

#[tokio::test]
async fn a_refusal_says_how_long_to_wait_and_is_logged_once_and_counted() {
    let app = leadscore().ai().metrics().set("AI_CONCURRENCY", 1).start().await;
    app.ai.delay(Duration::from_secs(1));
    score(&app.client(), &Request::ai()).await;
    app.ai.hold();

    let (_, refusal) = fill(&app.client(), || ai_run_of("busy")).await;
    for _ in 0..9 {
        app.client().post(&ai_run_of("busy")).await.expect_problem(503, "overloaded");
    }

    assert!((2..10).contains(&retry_after(&refusal)), "a run takes 2 s, not {}", retry_after(&refusal));
    let line = app.node.wait_for_log("request refused").await;
    for field in ["error_code=overloaded", "limit=ai_concurrency", r#"account_id="busy""#, &app.app().id] {
        assert!(line.contains(field), "{line}");
    }
    assert!(app.node.log().matches("request refused").count() <= 2);
    for (series, value) in [
        (r#"overloads_total{limit="ai_concurrency"}"#, 10.0),
        (r#"ai_wait_seconds_count{priority="normal"}"#, 1.0),
        ("admission_wait_seconds_count", 13.0),
        ("ai_slots_in_use", 1.0),
        ("ai_waiting_runs", 1.0),
    ] {
        assert_eq!(app.node.metric(series).await, Some(value), "{series}");
    }
    assert!(!app.node.metrics().await.contains("busy"));
}

#[tokio::test]
async fn a_providers_log_line_names_its_run_and_a_refusal_its_code() {
    let app = leadscore().ai().start().await;
    let request = Request::ai().account("trung tâm \"1\"");
    app.ai.answer(Answer::status(500));

    let run_id = app.client().submit(&request).await;
    app.node.client("wrong").post(&request).await.expect(401);

    let line = app.node.wait_for_log("the provider gave no answer").await;
    for field in [&run_id, request.id(), &app.app().id, r#"account_id="trung tâm \"1\"""#] {
        assert!(line.contains(field), "{line}");
    }
    app.node.wait_for_log("error_code=unauthorized").await;
}

#[tokio::test]
async fn a_compressed_body_is_named_and_a_plain_one_under_the_same_header_is_taken() {
    let app = leadscore().start().await;
    let (plain, labelled) = (app.client(), app.client().header("Content-Encoding", "gzip"));
    let request = Request::rules_only();

    for (client, body) in [(&plain, &b"\x1f\x8b\x08\x00"[..]), (&labelled, b"\x78\x9c")] {
        Reply::to(client.prepare(request.id(), body)).await.expect_problem(415, "unsupported_media_type");
    }
    labelled.post(&request.clone().account("")).await.expect_problem(422, "validation_failed");
    labelled.submit(&request).await;
}
