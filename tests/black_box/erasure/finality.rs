//! Once an erasure has been answered, nothing that it covers is stored, sent or announced anew.

use std::time::Duration;

use futures_util::future::join_all;
use kit::{Answer, Client, Reply, Request, TestApp, contains, eventually, require_postgres, within};
use reqwest::Method;
use serde_json::json;

use crate::{leadscore, support::make_first_admission_slow};

const LEAD: &str = "erase-me";

async fn permit(app: &TestApp) {
    app.json(&["set-app-permission", &app.app().id, "--erasure", "true"]).await;
}

/// Returns the number of runs erased.
async fn erase(client: &Client) -> u64 {
    let body = json!({"account_id": Request::ACCOUNT, "subject_ref": LEAD}).to_string();
    let reply = eventually("the erasure is answered", async || {
        let request = client.request(Method::POST, "/v1/lead-scoring/erasures").body(body.clone());
        Some(Reply::to(request).await).filter(|reply| reply.status != 503)
    });
    let erased = reply.await.expect(200).json;
    assert_eq!(erased["more"], false);
    erased["runs_erased"].as_u64().unwrap()
}

/// Holds up an insert on its way to the database, and has the lead scored and erased by another node meanwhile.
async fn erased_during_an_insert(then: impl FnOnce(&TestApp)) -> TestApp {
    let app = leadscore().ai().database_proxy().metrics().start().await;
    permit(&app).await;
    let (peer, request) = (app.serve_through(app.database.url()).await, Request::ai().subject(LEAD));
    let count_inserts = "CREATE TABLE inserts ();
        CREATE FUNCTION counted() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN INSERT INTO inserts DEFAULT VALUES; RETURN NULL; END $$;
        CREATE TRIGGER counted AFTER INSERT ON runs FOR EACH STATEMENT EXECUTE FUNCTION counted()";
    app.database.execute(count_inserts).await;

    app.proxy().hang_when(|sent| contains(sent, LEAD));
    let client = app.client();
    let (first, ()) = tokio::join!(client.post(&request), async {
        eventually("the insert is on its way", async || app.proxy().hung_requests() > 0).await;
        then(&app);
    });
    first.expect_problem(503, "storage_unavailable");
    peer.client(&app.app().key).score(&request).await;
    app.settled().await;
    assert_eq!(erase(&peer.client(&app.app().key)).await, 1);

    app.proxy().restore();
    eventually("the node lets the run go", async || app.node.metric("live_runs").await == Some(0.0)).await;
    app
}

async fn assert_stayed_erased(app: &TestApp) {
    app.settled().await;
    let runs = app.database.count("runs").await;
    assert_eq!((runs, app.ai.call_count(), app.receiver().call_count()), (0, 2, 1));
}

#[tokio::test]
async fn a_node_that_was_cut_off_during_an_insert_does_not_repeat_it() {
    require_postgres!();
    assert_stayed_erased(&erased_during_an_insert(|app| app.proxy().cut()).await).await;
}

#[tokio::test]
async fn an_insert_that_reaches_the_database_after_its_503_stores_nothing() {
    require_postgres!();
    let app = erased_during_an_insert(|_| {}).await;

    eventually("the late insert has run", async || app.database.count("inserts").await >= 2).await;

    assert_stayed_erased(&app).await;
}

#[tokio::test]
async fn an_erasure_waits_for_an_insert_that_is_still_committing() {
    require_postgres!();
    let app = leadscore().start().await;
    permit(&app).await;
    make_first_admission_slow(&app).await;
    app.client().post(&Request::rules_only().subject(LEAD)).await.expect_problem(503, "storage_unavailable");

    assert_eq!(erase(&app.client()).await, 1);
}

#[tokio::test]
async fn no_webhook_of_a_backlog_starts_after_the_reply_or_after_that_of_a_repeat() {
    let app = leadscore().set("DELIVERY_CONCURRENCY", 2).start().await;
    permit(&app).await;
    let (client, requests) = (app.client(), [(); 100].map(|()| Request::rules_only().subject(LEAD)));
    app.receiver().hold();
    join_all(requests.iter().map(|request| client.score(request))).await;
    // A receiver at this pace has the node lease events ahead, and those are still in memory when it stops answering.
    app.receiver().answer(Answer::status(202).after(Duration::from_millis(40)));
    app.receiver().release();
    app.receiver().wait_for_calls(16).await;
    app.receiver().hold();

    tokio::select! {
        _ = erase(&client) => {}
        _ = erase(&client) => {}
    }
    let started_before = app.receiver().call_count();
    app.receiver().release();

    app.receiver().delivery_for(&client.submit(&Request::rules_only()).await).await;
    app.node.stop().await;
    assert_eq!(app.receiver().call_count(), started_before + 1);
}

#[tokio::test]
async fn the_route_clears_a_sqlite_file_within_seconds() {
    let app = leadscore().sqlite().start().await;
    permit(&app).await;
    // The second erasure comes while the daemon rests after the first one's scrub.
    for _ in 0..2 {
        app.client().score(&Request::rules_only().subject(LEAD)).await;
        let leave_a_stale_copy = "PRAGMA secure_delete = OFF; CREATE TABLE left_over AS
            SELECT replace(hex(zeroblob(100000)), '00', 'erase-me'); DROP TABLE left_over";
        app.database.execute(leave_a_stale_copy).await;
        assert!(app.database.dump().await.contains(LEAD));

        assert_eq!(erase(&app.client()).await, 1);

        let cleared = eventually("the text is gone", async || !app.database.dump().await.contains(LEAD));
        within(15, "the scrub", cleared).await;
    }
}
