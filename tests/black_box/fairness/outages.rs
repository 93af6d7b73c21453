//! A failing provider means a fallback, and a busy one a refusal.

use std::time::Instant;

use kit::{Answer, MockAi, Request, TestApp};

use super::{ai_run_of, bulk, fill, outcome, score, wait_for_metric};
use crate::leadscore;

/// Two slots, whose last four calls were answered so.
async fn after_four_calls_with(answer: Answer) -> TestApp {
    let app = leadscore().ai().metrics().set("AI_CONCURRENCY", 2).start().await;
    app.ai.answer(answer);
    for _ in 0..4 {
        app.client().score(&Request::ai()).await;
    }
    app.ai.answer_with(MockAi::sensible);
    app
}

async fn hold_both_slots(app: &TestApp) -> [String; 2] {
    let client = app.client();
    [app.hold_a_run(&client, &ai_run_of("first")).await, app.hold_a_run(&client, &ai_run_of("second")).await]
}

#[tokio::test]
async fn a_hung_provider_gives_fallbacks_until_it_answers_again() {
    let app = leadscore().ai().metrics().set("AI_CONCURRENCY", 2).start().await;
    let client = app.client();
    assert_eq!(score(&client, &Request::ai()).await, "hybrid");
    let held = hold_both_slots(&app).await;

    app.node.wait_for_log("the provider is failing").await;

    for account in 0..30 {
        assert_eq!(score(&client, &ai_run_of(&account.to_string())).await, "ai_unavailable");
    }
    assert_eq!(app.ai.call_count(), 4);
    app.ai.release();
    assert_eq!(outcome(&client, &held[0]).await, "hybrid");
    wait_for_metric(&app, "ai_provider_failing", 0).await;
    assert_eq!(score(&client, &Request::ai()).await, "hybrid");
}

#[tokio::test]
async fn in_an_outage_a_free_slot_calls_and_a_rescore_waits() {
    let app = after_four_calls_with(Answer::status(503)).await;
    wait_for_metric(&app, "ai_provider_failing", 1).await;

    app.hold_a_run(&app.client(), &Request::ai()).await;
    app.hold_a_run(&bulk(app.client()), &Request::ai()).await;

    bulk(app.client()).post(&Request::ai()).await.expect_problem(503, "overloaded");
    // Posted together, so that a slow machine cannot stay within the quota by itself.
    let (client, started) = (app.client(), Instant::now());
    let without_header = (0..60).map(async |_| client.post(&ai_run_of("old-caller")).await);
    let replies = futures_util::future::join_all(without_header).await;
    let quota = 5 + (5.0 * started.elapsed().as_secs_f64()).ceil() as usize;
    let accepted: Vec<_> = replies.iter().filter(|reply| reply.status == 202).collect();
    assert!((5..=quota).contains(&accepted.len()), "{} quick fallbacks", accepted.len());
    assert_eq!(outcome(&client, &accepted[0].run_id()).await, "ai_unavailable");
    assert_eq!(score(&client, &ai_run_of("quiet")).await, "ai_unavailable");
    assert_eq!(app.ai.call_count(), 6);
}

#[tokio::test]
async fn a_provider_that_refuses_a_key_and_is_busy_is_not_failing() {
    let app = after_four_calls_with(Answer::status(401)).await;
    hold_both_slots(&app).await;

    let (waiting, _) = fill(&app.client(), || ai_run_of(&kit::uuid())).await;

    assert_eq!(waiting.len(), 2);
    app.ai.release();
    for run_id in waiting {
        assert_eq!(outcome(&app.client(), &run_id).await, "hybrid");
    }
}
