//! Live runs and memory.

use futures_util::future::join_all;
use kit::{Request, eventually};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use super::{fill, score};
use crate::leadscore;

#[tokio::test]
async fn one_accounts_waiting_runs_leave_capacity_to_other_accounts_and_apps() {
    for (setting, value, notes, at_least) in
        [("MAX_LIVE_BYTES", "2MiB", 90_000, 18), ("MAX_LIVE_RUNS", "32", 1, 28)]
    {
        let app = leadscore().apps(2).ai().set(setting, value).start().await;
        let large = |request: Request| request.profile("notes", "x".repeat(notes));
        app.ai.hold();

        let (runs, _) = fill(&app.client(), || large(Request::ai())).await;

        assert!(runs.len() >= at_least, "a lone account got only {} runs under {setting}", runs.len());
        assert_eq!(score(&app.client_of(1), &large(Request::rules_only())).await, "rules_only");
        assert_eq!(score(&app.client(), &large(Request::rules_only().account("quiet"))).await, "rules_only");
    }
}

#[tokio::test]
async fn one_apps_stalled_uploads_stop_no_other_request() {
    let app = leadscore().apps(2).metrics().start().await;
    let post = app.client().raw_post(&Request::rules_only().profile("notes", "x".repeat(1_040_000)));
    let mut stalled = Vec::new();

    for _ in 0..160 {
        let mut socket = TcpStream::connect(app.node.address()).await.unwrap();
        // The daemon closes those that it has no memory for.
        _ = socket.write_all(&post[..post.len() - 1]).await;
        stalled.push(socket);
    }
    let refused = async || app.node.metric(r#"overloads_total{limit="request_memory"}"#).await > Some(0.0);
    eventually("the uploads have all the memory that they may", refused).await;

    let (other_app, large) =
        (app.client_of(1), || Request::rules_only().profile("notes", "x".repeat(90_000)));
    let outcomes = join_all((0..10).map(async |_| score(&other_app, &large()).await)).await;
    assert_eq!(outcomes, ["rules_only"; 10]);
    assert_eq!(score(&app.client(), &Request::rules_only()).await, "rules_only");
}
