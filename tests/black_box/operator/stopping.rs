//! The delay between failing `/readyz` and refusing runs.

use kit::{Request, Signal, eventually};

use crate::{leadscore, support::assert_hybrid};

#[tokio::test]
async fn during_the_delay_a_node_is_not_ready_and_still_takes_runs() {
    let app = leadscore().ai().set("SHUTDOWN_DELAY", "1h").start().await;

    app.node.signal(Signal::TERM);

    eventually("the probe fails", async || app.node.get("/readyz").await.status == 503).await;
    assert_hybrid(&app, &app.client().score(&Request::ai()).await).await;
    app.node.stop().await;
}

#[tokio::test]
async fn after_the_delay_the_node_stops_by_itself() {
    let app = leadscore().set("SHUTDOWN_DELAY", "300ms").start().await;
    let started = std::time::Instant::now();

    app.node.stop().await;

    assert!(started.elapsed().as_millis() >= 300);
}
