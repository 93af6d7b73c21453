//! Commits that take longer than the daemon waits for them, and connections that hang.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kit::{Request, TestApp, contains, eventually, require_own_postgres, require_postgres, within};
use tokio::time::sleep;

use crate::{
    leadscore,
    support::{assert_hybrid, make_first_admission_slow},
};

const SLOW_COMMIT: Duration = Duration::from_secs(6);

/// Stalls every commit while callers keep posting, and checks the number of backends throughout.
async fn assert_backends_stay_bounded(pool: u64, stall: Duration) {
    let app = leadscore().own_postgres().set("DATABASE_POOL", pool).start().await;
    let (client, server) = (app.client(), app.database.own_server());
    client.score(&Request::rules_only()).await;

    server.stall_commits(true).await;
    let end = Instant::now() + stall;
    let callers = join_all((0..8).map(async |_| {
        while Instant::now() < end {
            // A commit that the standby has not confirmed is not durable, so it must not be acknowledged.
            let reply = within(5, "a 503", client.post(&Request::rules_only())).await;
            reply.expect_problem(503, "storage_unavailable");
            sleep(Duration::from_millis(100)).await;
        }
    }));
    let watch = async {
        while Instant::now() < end {
            let backends =
                app.database.count("pg_stat_activity WHERE application_name LIKE 'leadscore%'").await;
            assert!((1..=2 * pool + 1).contains(&backends), "{backends} backends");
            sleep(Duration::from_millis(250)).await;
        }
    };
    tokio::join!(callers, watch);
    server.stall_commits(false).await;

    within(5, "the first run after the stall", client.insist(&Request::rules_only())).await;
    app.settled().await;
    assert_eq!(client.get("/v1/lead-scoring/runs?status=failed").await.json["runs"], serde_json::json!([]));
}

#[tokio::test]
async fn a_missing_standby_does_not_use_up_the_servers_connections() {
    require_own_postgres!();
    assert_backends_stay_bounded(2, Duration::from_secs(18)).await;
}

#[tokio::test]
#[ignore = "takes three minutes"]
async fn a_standby_that_is_missing_for_minutes_does_not_either() {
    require_own_postgres!();
    assert_backends_stay_bounded(10, Duration::from_mins(3)).await;
}

#[tokio::test]
async fn connections_that_hang_for_good_are_replaced_each_time() {
    require_postgres!();
    let app = leadscore().database_proxy().set("DATABASE_POOL", 4).start().await;
    let client = app.client();

    for _ in 0..3 {
        let requests = [(); 8].map(|()| Request::rules_only());
        join_all(requests.iter().map(|request| client.insist(request))).await;
        app.settled().await;
        // A pool is not replaced again until a heartbeat has seen that the last one is idle.
        let heartbeat = async || app.database.rows("SELECT heartbeat_at FROM nodes").await;
        for _ in 0..2 {
            let last = heartbeat().await;
            eventually("the next heartbeat", async || heartbeat().await != last).await;
        }
        app.proxy().hang_open_connections();

        within(5, "the next accepted run", client.insist(&Request::rules_only())).await;
    }
}

/// Posts an AI run whose commit is slow, and returns it once the caller's retry has found it.
async fn assert_scored_after_a_retry(app: &TestApp, end_stall: impl Future<Output = ()>) {
    let (client, request) = (app.client(), Request::ai());

    let (first, ()) = tokio::join!(within(5, "a 503", client.post(&request)), end_stall);

    first.expect_problem(503, "storage_unavailable");
    assert_hybrid(app, &client.finished(&client.insist(&request).await).await).await;
    assert_eq!((app.database.count("runs").await, app.ai.call_count()), (1, 2));
}

#[tokio::test]
async fn a_run_whose_admission_waits_six_seconds_for_a_standby_is_scored() {
    require_own_postgres!();
    let app = leadscore().own_postgres().ai().start().await;
    let server = app.database.own_server();
    server.stall_commits(true).await;

    assert_scored_after_a_retry(&app, async {
        sleep(SLOW_COMMIT).await;
        server.stall_commits(false).await;
    })
    .await;
}

#[tokio::test]
async fn a_run_whose_admission_takes_six_seconds_to_commit_is_scored() {
    require_postgres!();
    let app = leadscore().ai().start().await;
    make_first_admission_slow(&app).await;

    assert_scored_after_a_retry(&app, async {}).await;
}

#[tokio::test]
async fn a_result_that_commits_late_is_logged_counted_and_delivered_at_once() {
    require_own_postgres!();
    let app = leadscore().own_postgres().ai().metrics().start().await;
    let server = app.database.own_server();
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    server.stall_commits(true).await;
    app.ai.release();
    app.ai.wait_for_calls(2).await;
    sleep(SLOW_COMMIT).await;
    assert_eq!(app.receiver().call_count(), 0);
    server.stall_commits(false).await;

    within(2, "the webhook", app.receiver().delivery_for(&run_id)).await;
    app.settled().await;
    assert_eq!(app.node.metric(r#"runs_total{status="completed",mode="hybrid"}"#).await, Some(1.0));
    app.node.stop().await;
    assert_eq!((app.node.log().matches("run completed").count(), app.receiver().call_count()), (1, 1));
}

#[tokio::test]
async fn a_replay_whose_lookup_hangs_fails_alone() {
    require_postgres!();
    let app = leadscore().database_proxy().start().await;
    let client = app.client();
    let replayed = Request::rules_only().account("replaying-account").subject("replayed-lead");
    client.score(&replayed).await;
    // The insert names the lead as well, and the lookup only the account.
    app.proxy().hang_when(|sent| contains(sent, "replaying-account") && !contains(sent, "replayed-lead"));

    // While one insert waits for this lock, the requests after it gather in one batch.
    let session = app.database.session().await;
    session.execute("BEGIN; LOCK runs IN EXCLUSIVE MODE").await;
    let [first, new @ ..] = [(); 6].map(|()| Request::rules_only());
    let (_, (replay, new, ())) = tokio::join!(client.post(&first), async {
        let waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("the first insert waits", async || app.database.count(waiting).await > 0).await;
        tokio::join!(
            client.post(&replayed),
            join_all(new.iter().map(|request| client.post(request))),
            async {
                sleep(Duration::from_millis(500)).await;
                session.execute("ROLLBACK").await;
            }
        )
    });

    assert!(app.proxy().hung_requests() > 0);
    replay.expect_problem(503, "storage_unavailable");
    for reply in new {
        assert_eq!(client.finished(&reply.expect(202).run_id()).await["status"], "completed");
    }
}
