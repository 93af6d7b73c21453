//! `X-Request-Id`, and the ids on log lines.

use kit::{Reply, Request};
use reqwest::Method;

use crate::leadscore;

#[tokio::test]
async fn every_reply_carries_the_callers_id() {
    let app = leadscore().start().await;
    for (method, path, status) in [
        (Method::GET, "/v1/lead-scoring/runs", 401),
        (Method::PUT, "/v1/lead-scoring/runs", 405),
        (Method::GET, "/nowhere", 404),
        (Method::HEAD, "/healthz", 200),
        (Method::GET, "/admin/login", 200),
    ] {
        let request = app.client().anonymous(method, path).header("X-Request-Id", "rails 7f/3a");
        assert_eq!(Reply::to(request).await.expect(status).header("X-Request-Id"), Some("rails 7f/3a"));
    }
}

#[tokio::test]
async fn an_id_that_is_not_short_and_printable_is_replaced() {
    let app = leadscore().start().await;
    let reply_id = async |id: &str| {
        let reply = app.client().header("X-Request-Id", id).post(&Request::rules_only()).await.expect(202);
        reply.header("X-Request-Id").unwrap().to_owned()
    };
    assert_eq!(reply_id(&"a".repeat(128)).await, "a".repeat(128));

    let mut issued = std::collections::HashSet::new();
    for unusable in ["", "a\tb", &"a".repeat(129)] {
        issued.insert(reply_id(unusable).await.parse::<uuid::Uuid>().unwrap());
    }
    assert_eq!(issued.len(), 3);
}

#[tokio::test]
async fn a_runs_last_line_and_a_refusal_carry_the_ids_but_not_the_lead() {
    const TRACE: &str = "5d1a4c639a520c8f6f3b9e117b0c2f0e";
    for format in ["text", "json"] {
        let app = leadscore().set("LOG_FORMAT", format).start().await;
        let client = app.client().header("traceparent", &format!("00-{TRACE}-00000000000000a1-01"));
        let request = Request::rules_only().account("trường\n7").subject("private-lead");
        let run_id = client.clone().header("X-Request-Id", "first-call").submit(&request).await;
        let conflicting = request.clone().profile("note", "private-note");
        client.header("X-Request-Id", "second-call").post(&conflicting).await.expect(409);

        let completed = app.node.wait_for_log("run completed").await;
        for id in ["first-call", TRACE, &app.app().id, r"trường\n7", request.id(), &run_id] {
            assert!(completed.contains(id), "{id} is not in {completed}");
        }
        let refused = app.node.wait_for_log("idempotency_conflict").await;
        assert!(refused.contains("second-call") && refused.contains(TRACE), "{refused}");
        assert!(!app.node.log().contains("private-"));
    }
}
