//! One app's trouble stays its own.

use std::time::{Duration, Instant};

use kit::{Answer, Node, Request, TestApp};

use super::{submit_many, text, wait_for_events};
use crate::leadscore;

#[tokio::test]
async fn a_mass_redelivery_reaches_the_receiver_within_the_apps_concurrency() {
    let app = leadscore().set("DELIVERY_CONCURRENCY", 3).start().await;
    app.receiver().answer(Answer::status(500));
    submit_many(&app.client(), 30).await;
    wait_for_events(&app, "dead", 30).await;

    app.receiver().answer(Answer::status(202).after(Duration::from_millis(100)));
    app.run(&["redeliver-notification", "--dead"]).await.success();
    wait_for_events(&app, "delivered", 30).await;

    assert_eq!(app.receiver().most_open_calls(), 3);
    assert_eq!(app.receiver().call_count(), 30 * 5 + 30);
}

#[tokio::test]
async fn a_hung_receiver_keeps_its_backlog_in_the_database_and_holds_up_no_other_app() {
    let app = leadscore().apps(2).set("DELIVERY_CONCURRENCY", 2).start().await;
    app.receiver().hold();
    submit_many(&app.client(), 100).await;
    wait_for_events(&app, "pending", 100).await;
    app.receiver().wait_for_calls(2).await;

    app.receivers[1].delivery_for(&app.client_of(1).submit(&Request::rules_only()).await).await;

    let unleased =
        app.database.count("outbox WHERE lease IS NULL AND state = 'pending' AND attempts = 0").await;
    assert!(
        unleased >= 100 - 2 * 16,
        "a concurrency of two holds at most 32 leases, yet only {unleased} are free"
    );
    app.receiver().release();
    wait_for_events(&app, "delivered", 101).await;
}

#[tokio::test]
async fn a_row_that_cannot_be_read_stops_no_other() {
    let app = leadscore().start().await;
    app.receiver().answer(Answer::status(500));
    let runs = submit_many(&app.client(), 3).await;
    wait_for_events(&app, "dead", 3).await;
    app.receiver().answer(Answer::status(202));

    // PostgreSQL's types leave little to break, but a time can be beyond any clock.
    let damage = if app.database.is_postgres() {
        "outbox SET due_at = '-infinity'"
    } else {
        "results SET event_body = x'ff'"
    };
    let (damaged, now) = (app.database.id(&runs[0]), chrono::Utc::now().to_rfc3339());
    let sql = format!(
        "BEGIN; UPDATE outbox SET state = 'pending', attempts = 0, due_at = '{now}';
         UPDATE {damage} WHERE run_id = {damaged}; COMMIT"
    );
    app.database.execute(&sql).await;

    for run_id in &runs[1..] {
        app.event_in_state(run_id, "delivered").await;
    }
    assert!(!app.node.log().contains("panic"), "{}", app.node.log());
    if !app.database.is_postgres() {
        assert_eq!(text(&app.event_in_state(&runs[0], "dead").await, "last_error"), "undecodable_event");
    }
}

/// `cargo test --release --test black_box ten_thousand -- --ignored --nocapture`
#[tokio::test]
#[ignore = "measures speed and memory, on Linux"]
async fn ten_thousand_events_behind_a_hung_receiver_delay_no_other_app() {
    let app = leadscore().apps(2).start().await;
    app.receiver().hold();
    submit_many(&app.client(), 1_000).await;
    let memory_before = resident_kib(&app.node);
    submit_many(&app.client(), 9_000).await;
    wait_for_events(&app, "pending", 10_000).await;

    let mut delays = Vec::new();
    for _ in 0..100 {
        delays.push(delay_of_the_healthy_app(&app).await);
    }
    delays.sort_unstable();
    let memory_after = resident_kib(&app.node);
    app.receiver().release();
    let released = Instant::now();
    wait_for_events(&app, "delivered", 10_100).await;

    println!("POST to webhook beside 10,000 waiting events: median {:?}, worst {:?}", delays[50], delays[99]);
    println!("resident with 1,000 waiting: {memory_before} KiB; with 10,000: {memory_after} KiB");
    println!("drained in {:?}, at most {} at a time", released.elapsed(), app.receiver().most_open_calls());
    assert!(delays[99] < Duration::from_secs(1));
}

async fn delay_of_the_healthy_app(app: &TestApp) -> Duration {
    let posted = Instant::now();
    app.receivers[1].delivery_for(&app.client_of(1).submit(&Request::rules_only()).await).await.at - posted
}

fn resident_kib(node: &Node) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", node.pid().as_raw_nonzero())).unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}
