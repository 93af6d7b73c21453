//! Loads that cost far more on PostgreSQL than their size suggests: very large requests, and a backlog beside a long
//! transaction. Each has a small test of its cause, and an ignored one at full size.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kit::{Reply, Request, TestApp, eventually, require_own_postgres, require_postgres};
use serde_json::json;
use tokio::time::sleep;

use crate::leadscore;

/// A request of almost 1 MiB, whose rule set no other request shares.
fn large_request() -> Request {
    let values: Vec<_> = (0..1000).map(|_| kit::uuid().repeat(28)).collect();
    let rule =
        json!({"id": "large", "field": "lead_profile.name", "operator": "in", "value": values, "points": 1});
    Request::rules_only().with("/scoring_config/rules/0", rule)
}

#[tokio::test]
async fn large_requests_are_committed_a_few_at_a_time() {
    require_postgres!();
    let app = leadscore().start().await;
    let (client, requests) = (app.client(), [(); 24].map(|()| large_request()));
    // Encoding them all between connecting and sending would outlast the daemon's wait for the headers.
    let posts = requests.each_ref().map(|request| client.prepare(request.id(), request.body()));
    // While the first insert waits for this lock, the other requests gather behind it.
    let session = app.database.session().await;
    session.execute("BEGIN; LOCK runs IN EXCLUSIVE MODE").await;

    tokio::join!(join_all(posts.map(Reply::to)), async {
        sleep(Duration::from_secs(3)).await;
        session.execute("ROLLBACK").await;
    });

    let commits = app.database.rows("SELECT count(*) AS runs FROM runs GROUP BY xmin::text").await;
    assert!(
        !commits.is_empty() && commits.iter().all(|commit| commit["runs"].as_u64() <= Some(8)),
        "{commits:?}"
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "measures memory, and wants a release build"]
async fn a_hundred_callers_with_the_largest_requests_stay_within_the_documented_memory() {
    require_postgres!();
    let app = leadscore().start().await;
    let (client, request) = (app.client(), large_request());

    join_all((0..100).map(async |_| {
        for _ in 0..10 {
            client.insist(&request.clone().with("/request_id", kit::uuid())).await;
        }
    }))
    .await;
    app.settled().await;
    sleep(Duration::from_secs(15)).await;

    let [peak, left] =
        [app.node.peak_resident_bytes(), app.node.resident_bytes()].map(|bytes| bytes / 1_000_000);
    eprintln!("{peak} MB at the peak, and {left} MB after 15 s of rest");
    assert!(peak <= 421 && left <= 421 / 2);
}

/// What it cost to deliver a backlog.
#[derive(Debug)]
struct Cost {
    time: Duration,
    rows_read: u64,
}

async fn rows_read(app: &TestApp) -> u64 {
    // A backend reports its statistics at the latest when it exits.
    let backends = "pg_stat_activity WHERE application_name LIKE 'leadscore%'";
    eventually("the backends have exited", async || app.database.count(backends).await == 0).await;
    let sum =
        "SELECT (sum(idx_tup_read) + (SELECT sum(seq_tup_read) FROM pg_stat_user_tables))::bigint AS rows
        FROM pg_stat_user_indexes";
    app.database.rows(sum).await[0]["rows"].as_u64().unwrap()
}

async fn drain_backlog(events: usize, concurrency: usize, beside_a_long_transaction: bool) -> Cost {
    let mut app = leadscore().own_postgres().terminal_events().start().await;
    app.store_dead_events(events).await;
    app.node.stop().await;
    app.run(&["redeliver-notification", "--dead"]).await.success();
    app.database.execute("VACUUM ANALYZE").await;
    app.set("DELIVERY_CONCURRENCY", concurrency);
    let dump = app.database.session().await;
    if beside_a_long_transaction {
        dump.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM apps").await;
    }
    let rows_before = rows_read(&app).await;

    let started = Instant::now();
    app.restart().await;
    while let sent = app.receiver().call_count()
        && sent < events
    {
        eventually("another event arrives", async || app.receiver().call_count() > sent).await;
    }
    let time = started.elapsed();

    app.node.stop().await;
    Cost { time, rows_read: rows_read(&app).await - rows_before }
}

#[tokio::test]
async fn a_long_transaction_does_not_make_each_claim_read_the_delivered_events() {
    require_own_postgres!();

    // One delivery at a time makes the claims small and many, as a large backlog would.
    let (alone, beside) = tokio::join!(drain_backlog(1000, 1, false), drain_backlog(1000, 1, true));

    eprintln!("alone {alone:?}, beside a long transaction {beside:?}");
    assert!(beside.rows_read <= 3 * alone.rows_read);
}

#[tokio::test]
#[ignore = "measures speed, and wants a release build"]
async fn a_long_transaction_slows_a_large_backlog_threefold_at_most() {
    require_own_postgres!();

    let (alone, beside) = (drain_backlog(81_000, 32, false).await, drain_backlog(81_000, 32, true).await);

    eprintln!("alone {alone:?}, beside a long transaction {beside:?}");
    assert!(beside.time <= 3 * alone.time);
}
