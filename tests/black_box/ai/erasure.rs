//! Nothing goes to the provider for a run that has been erased. The command erases here, so the daemon is not told.

use kit::{Answer, MockAi, Request, TestApp, eventually};

use crate::leadscore;

async fn erase_and_wait_for_the_runs_to_go(app: &TestApp, meanwhile: impl FnOnce()) {
    app.run(&["delete-subject", &app.app().id, Request::ACCOUNT, Request::SUBJECT, "--yes"]).await.success();
    meanwhile();
    eventually("the node holds no run", async || app.node.metric("live_runs").await == Some(0.0)).await;
}

#[tokio::test]
async fn a_run_erased_during_its_first_call_makes_no_second() {
    let app = leadscore().ai().metrics().start().await;
    app.hold_a_run(&app.client(), &Request::ai()).await;

    erase_and_wait_for_the_runs_to_go(&app, || app.ai.release()).await;

    assert_eq!((app.ai.call_count(), app.receiver().call_count()), (1, 0));
}

#[tokio::test]
async fn runs_erased_while_a_429_pauses_their_key_make_no_more_calls() {
    let app = leadscore().ai().metrics().start().await;
    let client = app.client();
    for _ in 0..4 {
        app.hold_a_run(&client, &Request::ai()).await;
    }
    // One run meets the limit. The others get their first answer after that, and wait for their second call.
    app.ai.answer_once(Answer::status(429).header("Retry-After", "6"));
    app.ai.answer_with(|call| MockAi::sensible(call).after(std::time::Duration::from_millis(500)));
    app.ai.release();
    eventually("three runs wait", async || app.node.metric("ai_waiting_runs").await == Some(3.0)).await;
    client.submit(&Request::ai()).await;

    erase_and_wait_for_the_runs_to_go(&app, || {}).await;

    assert_eq!(app.ai.call_count(), 4);
}
