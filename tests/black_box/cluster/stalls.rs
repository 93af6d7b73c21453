//! One node's database traffic stalls, while a healthy peer watches it.

use std::time::Duration;

use futures_util::future::join_all;
use kit::{Proxy, Request, require_postgres};
use tokio::time::sleep;

use super::{LONG_AI_TIMEOUT, wait_until_locks_count, watch_each_other};
use crate::{leadscore, support::assert_hybrid};

#[tokio::test]
async fn no_stall_under_twenty_seconds_ends_a_run() {
    require_postgres!();
    let app = leadscore().ai().profile_options(LONG_AI_TIMEOUT).start().await;
    // Every round trip takes 9 s.
    let slow: fn(&Proxy) = |proxy| proxy.delay(Duration::from_millis(4500));
    let mut stalled = Vec::new();
    for (stall, seconds) in [(slow, 12), (Proxy::hang, 9), (Proxy::hang, 16)] {
        let (proxy, url) = app.database.proxy();
        let node = app.serve_through(&url).await;
        let run_id = app.hold_a_run(&node.client(&app.app().key), &Request::ai()).await;
        stalled.push((stall, seconds, proxy, run_id, node));
    }
    wait_until_locks_count(&app).await;

    join_all(stalled.iter().map(async |(stall, seconds, proxy, ..)| {
        stall(proxy);
        sleep(Duration::from_secs(*seconds)).await;
        proxy.restore();
    }))
    .await;
    watch_each_other(&app, 4).await;

    app.ai.release();
    for (.., run_id, _) in &stalled {
        assert_hybrid(&app, &app.client().finished(run_id).await).await;
    }
}
