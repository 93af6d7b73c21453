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
