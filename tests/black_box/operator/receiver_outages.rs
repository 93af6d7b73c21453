//! Events that wait for a retry when their receiver comes back.

use kit::{Answer, MockReceiver, Request, TestApp, eventually};

use crate::leadscore;

async fn wait_for_events(app: &TestApp, condition: &str, count: u64) {
    let events = format!("outbox WHERE lease IS NULL AND {condition}");
    eventually(&format!("{count} in {events}"), async || app.database.count(&events).await == count).await;
}

#[tokio::test]
async fn a_backlog_on_its_last_attempt_follows_the_first_delivery_also_after_a_restart() {
    let mut app = leadscore().set("RETRY_DELAYS", "10ms,10ms,10ms,21h").start().await;
    app.receiver().answer(Answer::status(502));
    for account in 0..20 {
        app.client().submit(&Request::rules_only().account(&account.to_string())).await;
    }
    wait_for_events(&app, "attempts = 4", 20).await;

    app.restart().await;
    app.receiver().answer_with(MockReceiver::acknowledge);
    app.client().submit(&Request::rules_only()).await;

    app.settled().await;
    assert_eq!((app.database.count_events("delivered").await, app.receiver().call_count()), (21, 101));
}

#[tokio::test]
async fn an_event_is_brought_forward_only_once_and_never_before_its_retry_after() {
    let app = leadscore().set("RETRY_DELAYS", "1h").start().await;
    app.receiver().answer_with(|call| match call.json()["account_id"].as_str() {
        Some("broken" | "control") => Answer::status(500),
        Some("busy") => Answer::status(503).header("Retry-After", "600"),
        _ => Answer::status(202),
    });
    let submit = async |account| app.client().submit(&Request::rules_only().account(account)).await;
    let (broken, busy) = (submit("broken").await, submit("busy").await);
    wait_for_events(&app, "attempts = 1", 2).await;

    // The control event shows, twice, that events are being brought forward.
    for _ in 0..2 {
        let control = submit("control").await;
        eventually("the control event is sent early", async || {
            submit("sound").await;
            app.receiver().deliveries_for(&control).len() == 2
        })
        .await;
    }

    assert_eq!([broken, busy].map(|run| app.receiver().deliveries_for(&run).len()), [2, 1]);
}
