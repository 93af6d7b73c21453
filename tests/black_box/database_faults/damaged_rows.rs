//! A row that cannot be read fails alone, and is named.

use kit::{Request, Signal, TestApp, eventually};
use serde_json::Value;

use crate::{leadscore, support::assert_interrupted};

/// Returns a daemon with three dead events, and the id of the second, which cannot be read.
async fn with_a_damaged_event() -> (TestApp, String) {
    let app = leadscore().terminal_events().start().await;
    app.store_dead_events(3).await;
    let event_id = app.list(&["list-notifications"]).await[1]["event_id"].as_str().unwrap().to_owned();
    let id = app.database.id(&event_id);
    app.database.execute(&format!("UPDATE outbox SET protocol = 'damaged' WHERE event_id = {id}")).await;
    (app, event_id)
}

async fn assert_the_others_are_delivered(app: &TestApp, damaged: &str) {
    eventually("the other events arrive", async || {
        app.receiver().calls_where(|call| !call.text().contains(damaged)).len() == 2
    })
    .await;
}

#[tokio::test]
async fn a_damaged_event_hides_no_other_from_the_list() {
    let (app, damaged) = with_a_damaged_event().await;

    for filter in [&[][..], &["--state", "dead"]] {
        let output = app.run(&[&["list-notifications", "--json"], filter].concat()).await;

        let listed: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!(listed.iter().filter(|event| event["event_id"] != damaged).count(), 2);
        assert!(output.stderr.contains(&damaged), "{output:?}");
    }
    let table = app.run(&["list-notifications"]).await;
    assert!(table.stdout.matches("dead").count() >= 2 && table.stderr.contains(&damaged), "{table:?}");
}

#[tokio::test]
async fn a_damaged_event_keeps_no_other_from_redelivery() {
    let (app, damaged) = with_a_damaged_event().await;

    let output = app.run(&["redeliver-notification", "--dead"]).await;

    assert!(output.stderr.contains(&damaged), "{output:?}");
    assert_the_others_are_delivered(&app, &damaged).await;
}

#[tokio::test]
async fn a_damaged_event_keeps_no_other_from_sigusr2() {
    let (app, damaged) = with_a_damaged_event().await;
    let earlier = app.node.log().len();

    app.node.signal(Signal::USR2);

    assert_the_others_are_delivered(&app, &damaged).await;
    eventually("the log names the row", async || app.node.log()[earlier..].contains(&damaged)).await;
}

#[tokio::test]
async fn a_dead_nodes_unreadable_run_is_ended_with_the_rest() {
    let mut app = leadscore().ai().start().await;
    let damaged = app.hold_a_run(&app.client(), &Request::ai()).await;
    let sound = app.hold_a_run(&app.client(), &Request::ai()).await;
    app.node.kill();
    let id = app.database.id(&damaged);
    app.database.execute(&format!("UPDATE runs SET account_id = '' WHERE id = {id}")).await;

    app.restart().await;

    assert_interrupted(&app, &app.client().finished(&sound).await).await;
    app.settled().await;
    app.node.wait_for_log(&damaged).await;
}
