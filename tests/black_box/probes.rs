//! `/healthz`, `/readyz`, and paths that do not exist.

use reqwest::Method;

use crate::leadscore;

#[tokio::test]
async fn the_probes_need_no_key() {
    let app = leadscore().start().await;

    app.node.get("/healthz").await.expect(200);
    app.node.get("/readyz").await.expect(200);
}

#[tokio::test]
async fn an_unknown_path_or_method_gets_problem_json() {
    let app = leadscore().start().await;

    let unknown_path = app.client().get("/v1/lead-scoring/run").await.expect(404);
    let delete = app.client().request(Method::DELETE, "/v1/lead-scoring/runs");
    let unknown_method = kit::Reply::to(delete).await.expect(405);

    for reply in [unknown_path, unknown_method] {
        assert_eq!(reply.header("Content-Type"), Some("application/problem+json"));
        assert!(reply.json["error_code"].is_string());
    }
}
