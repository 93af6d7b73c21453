//! `kill -9`, and the start after it.

use kit::Request;

use crate::{
    leadscore,
    support::{assert_hybrid, assert_interrupted},
};

#[tokio::test]
async fn runs_of_a_killed_daemon_are_interrupted_before_it_is_ready_again_and_never_resumed() {
    let mut app = leadscore().ai().set("AI_CONCURRENCY", 1).start().await;
    let finished = app.client().score(&Request::rules_only()).await;
    let request = Request::ai();
    let in_a_call = app.hold_a_run(&app.client(), &request).await;
    let waiting = app.client().submit(&Request::ai().account("another")).await;

    app.node.kill();
    app.ai.release();
    app.restart().await;

    let client = app.client();
    for run_id in [&in_a_call, &waiting] {
        assert_interrupted(&app, &client.get_run(run_id).await.json).await;
    }
    assert_eq!(client.post(&request).await.expect(200).json["status"], "failed");
    assert_eq!(client.get_run(finished["run_id"].as_str().unwrap()).await.json, finished);
    app.settled().await;
    assert_eq!((app.ai.call_count(), app.database.count("results").await), (1, 3));

    assert_hybrid(&app, &client.score(&Request::ai()).await).await;
}

#[tokio::test]
async fn an_event_that_a_killed_daemon_was_sending_is_sent_again_at_once() {
    let mut app = leadscore().start().await;
    app.receiver().hold();
    let run_id = app.client().submit(&Request::rules_only()).await;
    app.receiver().delivery_for(&run_id).await;

    app.node.kill();
    app.receiver().release();
    app.restart().await;

    let attempts = kit::within(2, "the second attempt", app.receiver().wait_for_calls(2)).await;
    assert_eq!(attempts[0].body, attempts[1].body);
    app.event_in_state(&run_id, "delivered").await;
}

#[tokio::test]
async fn a_second_daemon_on_one_sqlite_file_is_refused() {
    let app = leadscore().sqlite().ai().start().await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    let refusal = app.run(&["serve"]).await.failure();

    assert!(refusal.contains("already") && refusal.contains("PostgreSQL"), "{refusal}");
    app.ai.release();
    assert_hybrid(&app, &app.client().finished(&run_id).await).await;
}
