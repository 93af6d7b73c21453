//! Several nodes that compete for the same stored events.

use std::collections::HashSet;

use kit::{eventually, require_postgres};

use crate::leadscore;

const EVENTS: usize = 400;
const PER_NODE: usize = 2;

#[tokio::test]
async fn three_nodes_share_one_backlog_and_send_no_event_twice() {
    require_postgres!();
    let mut app = leadscore().terminal_events().metrics().start().await;
    app.store_dead_events(EVENTS).await;
    app.node.stop().await;
    app.set("DELIVERY_CONCURRENCY", PER_NODE);
    let nodes: [_; 3] = tokio::join!(app.serve(), app.serve(), app.serve()).into();
    app.receiver().hold();

    app.run(&["redeliver-notification", "--dead"]).await.success();
    eventually("every node is sending", async || app.receiver().open_calls() > 2 * PER_NODE).await;
    app.receiver().release();

    app.settled().await;
    let bodies: HashSet<_> = app.receiver().calls().into_iter().map(|call| call.body).collect();
    assert_eq!((bodies.len(), app.receiver().call_count()), (EVENTS, EVENTS));
    for node in &nodes {
        assert!(node.metric(r#"deliveries_total{result="delivered"}"#).await > Some(0.0));
    }
}
