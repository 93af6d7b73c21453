//! An app's webhooks go out in turn by account.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use kit::{Answer, Client, MockReceiver, Request, TestApp, eventually, within};

use super::bulk;
use crate::leadscore;

async fn post_many(client: &Client, account: &str, count: usize) {
    let post = async |_| _ = client.insist(&Request::rules_only().account(account)).await;
    stream::iter(0..count).for_each_concurrent(16, post).await;
}

/// The positions, among all that the receiver got, of the calls that hold `text`.
fn positions_of(app: &TestApp, text: &str) -> Vec<usize> {
    let calls = app.receiver().calls().into_iter().enumerate();
    calls.filter(|(_, call)| call.text().contains(text)).map(|(position, _)| position).collect()
}

#[tokio::test]
async fn a_quiet_account_does_not_wait_for_350_webhooks_at_a_slow_receiver() {
    let app = leadscore().start().await;
    app.receiver().answer_with(|call| MockReceiver::acknowledge(call).after(Duration::from_secs(4)));
    post_many(&app.client(), "busy", 350).await;

    let run_id = app.client().submit(&Request::rules_only().account("quiet")).await;

    within(1, "the quiet account's webhook", app.receiver().delivery_for(&run_id)).await;
    assert!(app.receiver().call_count() < 300, "the backlog is still there");
}

#[tokio::test]
async fn a_bulk_redelivery_goes_in_turn_by_account_also_from_several_nodes() {
    let mut app = leadscore().terminal_events().start().await;
    app.receiver().answer(Answer::status(401));
    post_many(&app.client(), "busy", 200).await;
    post_many(&app.client(), "quiet", 4).await;
    app.settled().await;
    app.node.stop().await;
    app.receiver().take_calls();
    app.receiver().answer_with(|call| MockReceiver::acknowledge(call).after(Duration::from_millis(10)));
    app.set("DELIVERY_CONCURRENCY", 2);
    let mut nodes = vec![app.serve().await];
    if app.database.is_postgres() {
        nodes.push(app.serve().await);
    }

    app.run(&["redeliver-notification", "--dead"]).await.success();

    app.settled().await;
    let quiet = positions_of(&app, "quiet");
    assert!(quiet.len() == 4 && quiet.iter().all(|&position| position < 20), "{quiet:?}");
    assert_eq!(app.receiver().call_count(), 204);
}

#[tokio::test]
async fn bulk_webhooks_yield_to_their_own_accounts_and_are_not_starved() {
    let app = leadscore().terminal_events().set("DELIVERY_CONCURRENCY", 1).start().await;
    app.receiver().answer(Answer::status(401));
    for (client, subject) in [(bulk(app.client()), "rescored"), (app.client(), "live")] {
        for _ in 0..21 {
            client.submit(&Request::rules_only().subject(subject)).await;
        }
    }
    app.settled().await;
    app.receiver().take_calls();
    app.receiver().answer_with(MockReceiver::acknowledge);

    app.run(&["redeliver-notification", "--dead"]).await.success();

    app.settled().await;
    let bulk_runs = app.database.rows("SELECT id FROM runs WHERE priority = 'bulk'").await;
    let positions = bulk_runs.iter().flat_map(|run| positions_of(&app, run["id"].as_str().unwrap()));
    assert_eq!(positions.filter(|&position| position < 24).count(), 3, "one in eight");
}

#[tokio::test]
async fn a_burst_at_a_slow_receiver_gives_its_leases_back_in_few_commits() {
    let app = leadscore().sqlite().apps(2).metrics().start().await;
    app.receiver().hold();

    let burst = async |account: usize| post_many(&app.client(), &account.to_string(), 1).await;
    stream::iter(0..200).for_each_concurrent(32, burst).await;
    let leased = async || app.database.count("outbox WHERE lease IS NOT NULL").await;
    let has_given_back = async || app.database.count("outbox").await == 200 && leased().await <= 32;
    eventually("only the events in flight are leased", has_given_back).await;

    let commits = app.node.metric(r#"commit_duration_seconds_count{kind="release"}"#).await.unwrap();
    assert!(commits < 40.0, "{commits} commits for 168 leases");
    within(1, "another app's POST", app.client_of(1).submit(&Request::rules_only())).await;
}
