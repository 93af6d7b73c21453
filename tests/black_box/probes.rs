//! `/healthz`, `/readyz`, systemd's notifications, and paths that do not exist.

use kit::{Node, eventually};
use reqwest::Method;
use tokio::net::UnixDatagram;

use crate::leadscore;

#[tokio::test]
async fn the_probes_need_no_key() {
    let app = leadscore().start().await;

    app.node.get("/healthz").await.expect(200);
    app.node.get("/readyz").await.expect(200);
}

#[tokio::test]
async fn systemd_is_told_of_the_start_and_the_stop() {
    let (app, folder) = (leadscore().start().await, tempfile::tempdir().unwrap());
    app.node.stop().await;
    let path = folder.path().join("notify");
    let systemd = UnixDatagram::bind(&path).unwrap();
    let next_notice = async || {
        let mut notice = Vec::new();
        eventually("systemd is told", async || systemd.try_recv_buf(&mut notice).is_ok()).await;
        String::from_utf8(notice).unwrap()
    };
    let mut serve = app.command(&["serve"]);
    serve.env("NOTIFY_SOCKET", &path);

    let node = Node::start(serve).await;
    assert_eq!(next_notice().await, "READY=1\n");
    node.stop().await;
    assert_eq!(next_notice().await, "STOPPING=1\nEXTEND_TIMEOUT_USEC=1290000000\n");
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
