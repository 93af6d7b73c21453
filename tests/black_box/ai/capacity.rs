//! A bulk rescore is slowed, not degraded, and starves nobody.

use std::time::{Duration, Instant};

use kit::{Client, Request, eventually};
use tokio::{task::JoinSet, time::sleep};

use super::result_of;
use crate::leadscore;

#[tokio::test]
async fn places_are_bounded_and_one_account_gets_three_quarters() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 4).start().await;
    let client = app.client();
    app.ai.hold();

    let (first, mut runs) = (Request::ai().account("bulk"), Vec::new());
    runs.push(client.submit(&first).await);
    for (account, places) in [("bulk", 5), ("other", 2), ("late", 0)] {
        for _ in 0..places {
            runs.push(client.submit(&Request::ai().account(account)).await);
        }
        client.post(&Request::ai().account(account)).await.expect_problem(503, "overloaded");
    }
    assert_eq!(app.database.count("runs").await, 8, "a refusal stores nothing");
    client.post(&first).await.expect(200);
    assert_eq!(result_of(&app, &Request::rules_only().account("bulk")).await["scoring_mode"], "rules_only");

    app.ai.wait_for_calls(4).await;
    app.ai.release();
    for run_id in runs {
        assert_eq!(client.finished(&run_id).await["result"]["scoring_mode"], "hybrid");
    }
    assert_eq!(app.ai.most_open_calls(), 4);
    eventually("the places are free", async || {
        client.post(&Request::ai().account("bulk")).await.status == 202
    })
    .await;
}

#[tokio::test]
async fn a_run_that_needs_no_provider_needs_no_place() {
    let app = leadscore().aihub().set("AI_CONCURRENCY", 1).start().await;
    app.ai.hold();
    for account in ["a", "b"] {
        app.client().vkey("vk-0123456789").submit(&Request::ai().account(account)).await;
    }

    assert_eq!(result_of(&app, &Request::ai()).await["ai_error_code"], "ai_vkey_missing");
}

#[tokio::test]
async fn a_bulk_rescore_ends_hybrid_while_others_flow() {
    rescore(60, 16, Duration::from_millis(200)).await;
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn five_thousand_runs_end_hybrid_while_others_flow() {
    rescore(5000, 256, Duration::from_secs(3)).await;
}

/// One account posts `count` runs as fast as it may, while another keeps scoring and must never be refused.
async fn rescore(count: usize, slots: usize, call_time: Duration) {
    const POSTERS: usize = 20;
    let app = leadscore().ai().set("AI_CONCURRENCY", slots).start().await;
    app.ai.hold();
    app.ai.delay(call_time);
    let started = Instant::now();
    let mut posters = JoinSet::new();
    for _ in 0..POSTERS {
        posters.spawn(post_patiently(app.client(), count / POSTERS));
    }
    // Only once the account has all of its share does the provider begin to answer.
    eventually("the share is full", async || app.database.count("runs").await as usize == slots * 3 / 2)
        .await;
    app.ai.release();

    let (mut refusals, mut others) = (0, 0);
    while !posters.is_empty() {
        assert_eq!(result_of(&app, &Request::ai().account("other")).await["scoring_mode"], "hybrid");
        assert_eq!(
            result_of(&app, &Request::rules_only().account("bulk")).await["scoring_mode"],
            "rules_only"
        );
        others += 1;
        refusals += std::iter::from_fn(|| posters.try_join_next()).map(Result::unwrap).sum::<usize>();
    }
    eventually("every run ends", async || app.database.count("live_runs").await == 0).await;

    let hybrid =
        app.database.count(r#"results WHERE result LIKE '%"scoring_mode":"hybrid"%'"#).await as usize;
    assert_eq!((hybrid, app.ai.call_count()), (count + others, 2 * (count + others)));
    assert!(refusals > 0 && app.ai.most_open_calls() <= slots);
    println!(
        "{count} runs in {:.0?}, after {refusals} refusals; {others} of another account",
        started.elapsed()
    );
}

/// Obeys `Retry-After`, and gives the number of refusals.
async fn post_patiently(client: Client, count: usize) -> usize {
    let mut refusals = 0;
    for request in (0..count).map(|_| Request::ai().account("bulk")) {
        loop {
            let reply = client.post(&request).await;
            if reply.status == 202 {
                break;
            }
            let reply = reply.expect_problem(503, "overloaded");
            refusals += 1;
            sleep(Duration::from_secs(reply.header("Retry-After").unwrap().parse().unwrap())).await;
        }
    }
    refusals
}
