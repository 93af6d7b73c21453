//! A database that is away, hangs, is full, or loses an answer.

mod damaged_rows;
mod load;
mod read_only;
mod stalls;

use std::time::Duration;

use futures_util::future::join_all;
use kit::{Proxy, Request, TestApp, eventually, require_postgres, within};

use crate::{leadscore, support::assert_hybrid};

/// Breaks the database under a run that is with its provider, and mends it once that run has its score.
async fn assert_rides_out(app: &TestApp, fault: impl AsyncFnOnce(), mend: impl AsyncFnOnce()) {
    let client = app.client();
    // A run asks the database before each call, so it is the last call that has to be open at the fault.
    app.ai.delay(Duration::from_secs(2));
    let run_id = client.submit(&Request::ai()).await;
    app.ai.wait_for_calls(1).await;
    app.ai.hold();
    app.ai.delay(Duration::ZERO);
    app.ai.wait_for_calls(2).await;
    let refused = Request::rules_only();

    fault().await;
    app.ai.release();
    eventually("the run has its answer", async || app.ai.open_calls() == 0).await;
    within(5, "a 503", client.post(&refused)).await.expect_problem(503, "storage_unavailable");
    app.node.get("/healthz").await.expect(200);
    assert_eq!(app.receiver().call_count(), 0);
    mend().await;

    assert_hybrid(app, &client.finished(&run_id).await).await;
    app.node.wait_until_ready().await;
    assert_eq!(client.finished(&client.insist(&refused).await).await["status"], "completed");
    assert_eq!(app.ai.call_count(), 2);
}

async fn assert_rides_out_network(fault: fn(&Proxy)) {
    let app = leadscore().ai().database_proxy().start().await;
    let mend = async || {
        let (client, any_run) = (app.client(), kit::uuid());
        let both = async { tokio::join!(client.get_run(&any_run), app.node.get("/readyz")) };
        let (get, ready) = within(5, "a 503 for a GET and the probe", both).await;
        get.expect_problem(503, "storage_unavailable");
        ready.expect(503);
        app.proxy().restore();
    };

    assert_rides_out(&app, async || fault(app.proxy()), mend).await;
}

#[tokio::test]
async fn while_the_database_is_away_callers_get_503_and_results_wait() {
    require_postgres!();
    assert_rides_out_network(Proxy::cut).await;
}

#[tokio::test]
async fn a_database_that_hangs_is_as_good_as_away() {
    require_postgres!();
    assert_rides_out_network(Proxy::hang).await;
}

#[tokio::test]
async fn so_is_one_that_another_program_keeps_locked() {
    let app = leadscore().ai().start().await;
    let lock = if app.database.is_postgres() {
        "BEGIN; LOCK runs, results IN EXCLUSIVE MODE"
    } else {
        "BEGIN IMMEDIATE"
    };
    let session = app.database.session().await;

    assert_rides_out(&app, async || session.execute(lock).await, async || session.execute("ROLLBACK").await)
        .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_gives_503_and_loses_nothing_accepted() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    let app = leadscore().sqlite().ai().start().await;
    let usual = getrlimit(Resource::Fsize);
    let limit = |rlimit| _ = prlimit(Some(app.node.pid()), Resource::Fsize, rlimit).unwrap();

    assert_rides_out(&app, async || limit(Rlimit { current: Some(0), ..usual }), async || limit(usual)).await;

    assert_eq!(app.database.rows("PRAGMA integrity_check").await[0]["integrity_check"], "ok");
}

#[tokio::test]
async fn every_caller_in_a_crowd_hears_of_a_hung_database_in_time() {
    require_postgres!();
    let app = leadscore().database_proxy().start().await;
    let client = app.client();
    client.score(&Request::rules_only()).await;

    app.proxy().hang();

    // Latecomers queue behind work that is already stuck.
    let callers = (0..30).map(async |number| {
        tokio::time::sleep(Duration::from_millis(100 * number)).await;
        within(5, "a 503", client.post(&Request::rules_only()))
            .await
            .expect_problem(503, "storage_unavailable");
    });
    join_all(callers).await;
}

#[tokio::test]
async fn an_admission_whose_commit_is_not_answered_strands_no_run() {
    require_postgres!();
    let app = leadscore().database_proxy().start().await;
    app.proxy().lose_commit_of("doomed");

    let reply = app.client().post(&Request::rules_only().profile("note", "doomed")).await;

    assert!([202, 503].contains(&reply.status), "{}", reply.text);
    assert_eq!(app.proxy().lost_commits(), 1);
    within(30, "the run ends with no retry from its caller", app.settled()).await;
    assert_eq!((app.database.count("runs").await, app.receiver().call_count()), (1, 1));
}

#[tokio::test]
async fn a_result_whose_commit_is_not_answered_is_written_and_sent_once() {
    require_postgres!();
    let app = leadscore().ai().database_proxy().start().await;
    app.proxy().lose_commit_of(kit::MockAi::REASONING);

    let run = app.client().score(&Request::ai()).await;

    assert_hybrid(&app, &run).await;
    within(10, "the event goes before its lease runs out", app.settled()).await;
    app.node.wait_for_log("run completed").await;
    assert_eq!((app.proxy().lost_commits(), app.receiver().call_count()), (1, 1));
}

#[tokio::test]
async fn a_delivery_made_during_an_outage_is_not_lost_track_of() {
    require_postgres!();
    let app = leadscore().database_proxy().start().await;
    app.receiver().hold();
    app.receiver().delivery_for(&app.client().submit(&Request::rules_only()).await).await;

    app.proxy().cut();
    app.receiver().release();
    eventually("the attempt is over", async || app.receiver().open_calls() == 0).await;
    app.node.get("/readyz").await.expect(503);
    app.proxy().restore();

    app.settled().await;
    assert_eq!(app.database.count_events("delivered").await, 1);
}

#[tokio::test]
async fn a_pool_of_two_connections_does_not_deadlock() {
    let app = leadscore().ai().set("DATABASE_POOL", 2).start().await;
    let client = app.client();
    let requests: Vec<_> =
        (0..100).map(|n| if n % 2 == 0 { Request::ai() } else { Request::rules_only() }).collect();

    let runs =
        join_all(requests.iter().map(async |request| client.finished(&client.insist(request).await).await))
            .await;

    assert!(runs.iter().all(|run| run["result"]["degraded"] == false));
    app.settled().await;
    assert_eq!(app.database.count_events("delivered").await, 100);
}
