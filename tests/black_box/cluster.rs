//! Several nodes on one PostgreSQL.

mod backlog;
mod stalls;

use std::{fs, path::PathBuf};

use chrono::{NaiveDateTime, TimeDelta, Utc};
use futures_util::future::join_all;
use kit::{Node, Request, Signal, TestApp, eventually, require_postgres, within};

use crate::{
    leadscore,
    support::{assert_hybrid, assert_interrupted, time},
};

/// Long enough for the tests that keep a call open until its node is taken for dead.
const LONG_AI_TIMEOUT: &[&str] = &["--timeout", "2m"];

/// Waits until every node's heartbeat has advanced by `seconds`, so each has watched its peers for that long.
async fn watch_each_other(app: &TestApp, seconds: u32) {
    let now = app.database.rows("SELECT now()").await[0]["now"].as_str().unwrap().to_owned();
    let behind = format!("nodes WHERE heartbeat_at < timestamptz '{now}' + interval '{seconds} s'");
    eventually("the nodes have watched each other", async || app.database.count(&behind).await == 0).await;
}

/// For 20 s after a server's start, a free lock does not prove that its node is dead.
async fn wait_until_locks_count(app: &TestApp) {
    let is_new = "pg_postmaster_start_time() AS started WHERE started > now() - interval '20 s'";
    eventually("the server has been up for 20 s", async || app.database.count(is_new).await == 0).await;
}

#[tokio::test]
async fn a_starting_or_signalled_node_leaves_a_live_peers_runs_alone() {
    require_postgres!();
    let app = leadscore().ai().start().await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    let peer = app.serve().await;
    peer.signal(Signal::USR1);
    watch_each_other(&app, 5).await;
    peer.stop().await;

    app.ai.release();
    assert_hybrid(&app, &app.client().finished(&run_id).await).await;
}

#[tokio::test]
async fn with_no_faults_no_event_is_sent_twice() {
    require_postgres!();
    let app = leadscore().start().await;
    let (second, third) = tokio::join!(app.serve(), app.serve());
    let clients = [&app.node, &second, &third].map(|node| node.client(&app.app().key));

    let callers = clients.iter().cycle().take(12).map(async |client| {
        for _ in 0..25 {
            client.submit(&Request::rules_only()).await;
        }
    });
    join_all(callers).await;

    app.settled().await;
    assert_eq!(app.database.count_events("delivered").await, 300);
    assert_eq!(app.receiver().call_count(), 300);
}

#[tokio::test]
async fn a_peer_ends_a_killed_nodes_runs_and_sends_its_events() {
    require_postgres!();
    let app = leadscore().ai().start().await;
    let peer = app.serve().await;
    wait_until_locks_count(&app).await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;
    app.receiver().hold();
    let in_delivery = app.client().submit(&Request::rules_only()).await;
    app.receiver().delivery_for(&in_delivery).await;

    app.node.kill();
    app.receiver().release();

    // Three seconds of silence, a heartbeat interval at either end, and the commit.
    let run = within(5, "a killed node's run ends", peer.client(&app.app().key).finished(&run_id)).await;
    assert_interrupted(&app, &run).await;
    let resent = eventually("the event is sent again", async || {
        app.receiver().deliveries_for(&in_delivery).len() == 2
    });
    within(2, "the peer sends its event", resent).await;
    app.event_in_state(&in_delivery, "delivered").await;
    assert_eq!(app.ai.call_count(), 1);
}

#[tokio::test]
async fn a_frozen_nodes_runs_are_ended_and_once_thawed_it_overwrites_nothing() {
    require_postgres!();
    let app = leadscore().ai().profile_options(LONG_AI_TIMEOUT).start().await;
    let peer = app.serve().await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    app.node.signal(Signal::STOP);
    let run = within(24, "a frozen node's run ends", peer.client(&app.app().key).finished(&run_id)).await;
    assert_interrupted(&app, &run).await;

    app.ai.release();
    app.node.signal(Signal::CONT);
    app.node.wait_until_ready().await;
    let next = app.client().insist(&Request::ai()).await;
    assert_hybrid(&app, &app.client().finished(&next).await).await;

    // Stopping makes the node write whatever it still holds.
    app.node.stop().await;
    assert_eq!(peer.client(&app.app().key).get_run(&run_id).await.json, run);
    assert_eq!(app.receiver().deliveries_for(&run_id).len(), 1);
}

#[tokio::test]
async fn a_node_cut_off_from_the_database_cannot_undo_what_its_peer_decided() {
    require_postgres!();
    let app = leadscore().ai().database_proxy().start().await;
    let mut direct = app.command(&["serve"]);
    direct.env("AI_PLATFORM_DATABASE_URL", app.database.url());
    let peer = Node::start(direct).await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    app.proxy().cut();
    app.ai.release();
    let run = peer.client(&app.app().key).finished(&run_id).await;
    app.proxy().restore();
    app.node.wait_until_ready().await;
    app.node.stop().await;

    assert_interrupted(&app, &run).await;
    assert_eq!(peer.client(&app.app().key).get_run(&run_id).await.json, run);
    assert_eq!(app.receiver().call_count(), 1);
}

#[tokio::test]
async fn after_an_outage_no_node_takes_another_for_dead() {
    require_postgres!();
    let app = leadscore().ai().profile_options(LONG_AI_TIMEOUT).database_proxy().start().await;
    let peer = app.serve().await;
    let clients = [app.client(), peer.client(&app.app().key)];
    let run_ids = [
        app.hold_a_run(&clients[0], &Request::ai()).await,
        app.hold_a_run(&clients[1], &Request::ai()).await,
    ];

    app.proxy().cut();
    let all_stale = "nodes WHERE heartbeat_at < now() - interval '22 s'";
    eventually("every heartbeat looks dead", async || app.database.count(all_stale).await == 2).await;
    app.proxy().restore();
    watch_each_other(&app, 5).await;

    app.ai.release();
    for run_id in run_ids {
        assert_hybrid(&app, &clients[0].finished(&run_id).await).await;
    }
}

/// Where Debian's `libfaketime` is, whatever the architecture.
fn libfaketime() -> Option<PathBuf> {
    let folders = fs::read_dir("/usr/lib").ok()?.flatten();
    folders.map(|folder| folder.path().join("faketime/libfaketimeMT.so.1")).find(|library| library.exists())
}

#[tokio::test]
async fn wrong_clocks_cause_no_false_recovery() {
    require_postgres!();
    let Some(library) = libfaketime() else { return kit::skip("libfaketime is not installed") };
    let app = leadscore().ai().start().await;
    let skewed = async |offset| {
        let mut serve = app.command(&["serve"]);
        serve.env("LD_PRELOAD", &library).env("FAKETIME", offset).env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
        let node = Node::start(serve).await;
        let date = node.get("/healthz").await.header("Date").unwrap().to_owned();
        let its_time = NaiveDateTime::parse_from_str(&date, "%a, %d %b %Y %H:%M:%S GMT").unwrap().and_utc();
        assert!((its_time - Utc::now()).abs() > TimeDelta::days(99), "the clock is not wrong: {date}");
        node
    };
    // Further than the retention, which must not be fooled either.
    let (ahead, behind) = tokio::join!(skewed("+100d"), skewed("-100d"));
    let mut run_ids = Vec::new();
    for node in [&app.node, &ahead, &behind] {
        run_ids.push(app.hold_a_run(&node.client(&app.app().key), &Request::ai()).await);
    }

    watch_each_other(&app, 5).await;
    app.ai.release();

    for run_id in run_ids {
        let run = app.client().finished(&run_id).await;
        assert_hybrid(&app, &run).await;
        assert!((time(&run["created_at"]) - Utc::now()).abs() < TimeDelta::hours(1), "{run}");
    }
    app.settled().await;
    assert_eq!(app.receiver().call_count(), 3);
}
