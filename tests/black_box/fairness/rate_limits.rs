//! A provider's 429, and `--calls-per-minute`.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kit::{Answer, Call, MockAi, Request, TestApp};

use super::{outcome, retry_after, score};
use crate::leadscore;

fn too_many(retry_after: &str) -> Answer {
    Answer::status(429).header("Retry-After", retry_after)
}

/// Scores 100 runs against a bucket of 40 calls that refills in a second. Returns how many fell back.
async fn rescore_against_a_limit(app: &TestApp) -> usize {
    let (mut tokens, mut last) = (40.0, Instant::now());
    app.ai.answer_with(move |call| {
        (tokens, last) = (f64::min(40.0, tokens + 40.0 * last.elapsed().as_secs_f64()), Instant::now());
        if tokens < 1.0 {
            return Answer::status(429);
        }
        tokens -= 1.0;
        MockAi::sensible(call)
    });
    let client = app.client();
    let caller = async |_| {
        let mut runs = Vec::new();
        for _ in 0..10 {
            runs.push(client.insist(&Request::ai()).await);
        }
        runs
    };
    let mut degraded = 0;
    for run_id in join_all((0..10).map(caller)).await.concat() {
        degraded += usize::from(outcome(&client, &run_id).await != "hybrid");
    }
    assert!((200 - degraded..=200).contains(&app.ai.call_count()), "no call is repeated");
    degraded
}

#[tokio::test]
async fn a_rate_limit_slows_a_rescore_and_degrades_few_runs() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 8).start().await;
    let degraded = rescore_against_a_limit(&app).await;
    assert!(degraded < 15, "{degraded} of 100 runs degraded");
}

#[tokio::test]
async fn a_stated_rate_limit_degrades_none() {
    let app = leadscore().ai().profile_options(&["--calls-per-minute", "2400"]).start().await;
    assert_eq!(rescore_against_a_limit(&app).await, 0);
}

#[tokio::test]
async fn a_429_pauses_its_own_key_and_no_other() {
    let app = leadscore().aihub().metrics().set("AI_CONCURRENCY", 2).start().await;
    let (limited, other) = (app.client().vkey("vk-limited-0123"), app.client().vkey("vk-other-456789"));
    app.ai.answer_once(too_many("50"));
    assert_eq!(score(&limited, &Request::ai()).await, "ai_rate_limited");

    limited.submit(&Request::ai()).await;
    limited.submit(&Request::ai()).await;

    assert_eq!(score(&other, &Request::ai()).await, "hybrid");
    assert_eq!(
        app.ai.calls_where(|call| call.header("Authorization") == Some("Bearer vk-limited-0123")).len(),
        1
    );
    for (series, value) in [("ai_slowed_keys", 1.0), ("ai_waiting_runs", 2.0), ("ai_provider_failing", 0.0)] {
        assert_eq!(app.node.metric(series).await, Some(value), "{series}");
    }
}

#[tokio::test]
async fn the_wait_for_a_key_does_not_eat_the_timeout() {
    let app = leadscore().ai().profile_options(&["--timeout", "4s"]).start().await;
    app.ai.answer_once(too_many("3"));
    app.ai.delay(Duration::from_millis(800));
    assert_eq!(score(&app.client(), &Request::ai()).await, "ai_rate_limited");

    assert_eq!(score(&app.client(), &Request::ai()).await, "hybrid");

    let calls = app.ai.calls();
    assert!(calls[1].at - calls[0].at >= Duration::from_secs(3));
}

#[tokio::test]
async fn a_run_that_has_waited_a_timeout_falls_back_and_one_that_would_is_refused() {
    let app = leadscore().ai().profile_options(&["--timeout", "3s"]).start().await;
    // The first run is between its calls when the second one meets the limit.
    let slow = |call: &Call| MockAi::sensible(call).after(Duration::from_millis(1500));
    app.ai.answer_with(move |call| if call.text().contains("L-slow") { slow(call) } else { too_many("40") });
    let client = app.client();
    let first = client.submit(&Request::ai().subject("L-slow").profile("notes", "L-slow")).await;
    app.ai.wait_for_calls(1).await;
    assert_eq!(score(&client, &Request::ai()).await, "ai_rate_limited");

    let refusal = client.post(&Request::ai()).await.expect_problem(503, "overloaded");

    assert!((30..=41).contains(&retry_after(&refusal)), "{}", retry_after(&refusal));
    assert_eq!(outcome(&client, &first).await, "ai_rate_limited");
    assert_eq!(app.ai.call_count(), 2);
}

#[tokio::test]
async fn replays_spend_none_of_a_stated_rate_limit() {
    let options = ["--calls-per-minute", "20", "--timeout", "10s"];
    let app = leadscore().ai().profile_options(&options).start().await;
    let (client, replayed) = (app.client(), Request::ai());
    app.run(&["deactivate-ai-profile"]).await.success();
    client.score(&replayed).await;
    app.run(&["activate-ai-profile", "1"]).await.success();

    client.post(&replayed).await.expect(200);
    let replayed_at = Instant::now();
    client.submit(&Request::ai()).await;

    let waited = app.ai.wait_for_calls(1).await[0].at - replayed_at;
    assert!(waited < Duration::from_millis(2500), "the first call waited {waited:?} of an interval of 3 s");
}
