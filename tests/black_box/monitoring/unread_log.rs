//! A log collector that stops reading standard error.

use futures_util::future::join_all;
use kit::{Reply, Request, Signal, TestApp, eventually, within};
use serde_json::Value;

use crate::leadscore;

const DROPPED: &str = "log_lines_dropped_total";

/// Starts a daemon, stops reading its log, and makes it log until lines are dropped.
async fn daemon_with_a_full_log() -> TestApp {
    let app = leadscore().metrics().set("LOG_FORMAT", "json").env("RUST_LOG", "debug").start().await;
    app.node.pause_log_reader(true);
    // A refusal is the cheapest request that logs a line.
    let client = app.client();
    let refuse = async |_| {
        for _ in 0..32 {
            Reply::to(client.prepare("", "{")).await.expect(422);
        }
    };
    while app.node.metric(DROPPED).await == Some(0.0) {
        join_all((0..32).map(refuse)).await;
    }
    app
}

#[tokio::test]
async fn work_goes_on_and_the_dropped_lines_are_counted_and_reported() {
    let app = daemon_with_a_full_log().await;

    let run_id = app.client().submit(&Request::rules_only()).await;
    app.receiver().delivery_for(&run_id).await;
    app.settled().await;
    app.node.get("/readyz").await.expect(200);

    app.node.pause_log_reader(false);
    let report: Value = serde_json::from_str(&app.node.wait_for_log("log lines dropped").await).unwrap();
    assert_eq!(report["lines"].as_f64(), app.node.metric(DROPPED).await);
    app.node.stop().await;
    let lines: Vec<Value> = app.node.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.last().unwrap()["message"], "stopped");
}

#[tokio::test]
async fn a_daemon_whose_log_is_not_read_still_stops() {
    let app = leadscore().env("RUST_LOG", "debug").start().await;
    app.node.pause_log_reader(true);
    // More lines than a pipe holds.
    let client = app.client();
    for _ in 0..1500 {
        Reply::to(client.prepare("", "{")).await.expect(422);
    }

    app.node.signal(Signal::TERM);

    within(5, "the exit", eventually("the process ends", async || !app.node.is_running())).await;
    app.node.pause_log_reader(false);
    assert_eq!(app.node.exited().await.code(), Some(0));
}
