//! A bad request is told where and why, stores nothing, and disturbs no other.

use kit::{Reply, Request};
use reqwest::Method;
use serde_json::{Value, json};

use crate::leadscore;

const CUSTOMER_TEXT: &str = "gọi tôi số 0912345678";

#[tokio::test]
async fn a_bad_field_is_named_by_its_pointer_and_never_quoted() {
    let app = leadscore().start().await;

    for (pointer, value) in [
        ("/account_id", json!("")),
        ("/account_id", json!(" \t")),
        ("/account_id", json!("a\0b")),
        ("/subject_ref", json!("not-the-lead")),
        ("/ai_profile", json!("heavy")),
        ("/app_id", json!(app.app().id)),
        ("/tenant_id", json!("7")),
        ("/callback_url", json!(app.receiver().url())),
        ("/snapshot", json!(CUSTOMER_TEXT)),
        ("/snapshot/captured_at", json!(CUSTOMER_TEXT)),
        ("/snapshot/lead_profile", json!([CUSTOMER_TEXT])),
        ("/snapshot/conversations/0/messages/0/sender", json!(CUSTOMER_TEXT)),
        ("/snapshot/conversations/0/messages/0/content", json!([CUSTOMER_TEXT])),
        ("/snapshot/conversations/0/messages/1/id", json!("m-1")),
        ("/scoring_config", Value::Null),
        ("/scoring_config/timezone", json!("Mars/Olympus")),
        ("/scoring_config/rules/1/id", json!("has-phone")),
        ("/scoring_config/rules/1/points", json!(1.5)),
        ("/scoring_config/rules/2/field", json!("activity.mood")),
        ("/scoring_config/rules/2/operator", json!("resembles")),
    ] {
        let reply = app.client().post(&Request::rules_only().with(pointer, value)).await;

        let reply = reply.expect_problem(422, "validation_failed");
        assert_eq!(reply.json["errors"][0]["pointer"], pointer);
        assert!(!reply.text.contains(CUSTOMER_TEXT), "{}", reply.text);
    }
    assert_eq!(app.database.count("runs").await, 0);
    assert!(!app.node.log().contains(CUSTOMER_TEXT));
}

#[tokio::test]
async fn a_body_that_is_no_request_gets_422() {
    let app = leadscore().start().await;
    let request = Request::rules_only();
    let whole = request.body().into_bytes();
    let bodies: [&[u8]; _] = [
        b"",
        b"null",
        b"[]",
        b"{}",
        b"\xff\xfe{}",
        &whole[..whole.len() - 1],
        &[&whole[..], b"{}"].concat(),
        &[b'['; 100_000],
    ];

    for body in bodies {
        let reply = Reply::to(app.client().prepare(request.id(), body.to_vec())).await;
        assert!(reply.expect_problem(422, "validation_failed").json["errors"][0]["detail"].is_string());
    }

    app.client().post(&request).await.expect(202);
}

#[tokio::test]
async fn the_idempotency_key_must_be_the_request_id() {
    let app = leadscore().start().await;
    let (client, request) = (app.client(), Request::rules_only());

    for post in [
        client.request(Method::POST, "/v1/lead-scoring/runs").body(request.body()),
        client.prepare("", request.body()),
        client.prepare("not-a-uuid", request.body()),
        client.prepare(&kit::uuid(), request.body()),
    ] {
        let reply = Reply::to(post).await.expect_problem(422, "validation_failed");
        assert!(reply.text.contains("Idempotency-Key"), "{}", reply.text);
    }

    let upper_case = request.clone().with("/request_id", request.id().to_uppercase());
    assert_eq!(client.post(&upper_case).await.expect(422).json["errors"][0]["pointer"], "/request_id");
    assert_eq!(app.database.count("runs").await, 0);
}
