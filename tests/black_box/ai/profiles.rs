//! Which profile a run uses.

use kit::{MockAi, Request};

use super::{assert_fallback, result_of};
use crate::leadscore;

#[tokio::test]
async fn a_run_keeps_the_profile_of_its_admission() {
    let app = leadscore().ai().set("AI_CONCURRENCY", 1).start().await;
    let (client, newer) = (app.client(), MockAi::start());
    app.ai.hold();
    let running = client.submit(&Request::ai()).await;
    let waiting = client.submit(&Request::ai().account("other")).await;
    app.ai.wait_for_calls(1).await;

    app.activate_ai(&["--provider", "openai-compatible", "--url", &newer.url()]).await;
    app.ai.release();

    for run_id in [running, waiting] {
        assert_eq!(client.finished(&run_id).await["ai_profile_version"], 1);
    }
    assert_eq!((app.ai.call_count(), newer.call_count()), (4, 0));
    assert_eq!(client.score(&Request::ai()).await["ai_profile_version"], 2);
    assert_eq!((app.ai.call_count(), newer.call_count()), (4, 2));
}

#[tokio::test]
async fn deactivating_stops_calls_from_the_next_run_on() {
    let app = leadscore().ai().start().await;

    app.run(&["deactivate-ai-profile"]).await.success();
    let result = result_of(&app, &Request::ai()).await;
    assert_fallback(&result, "ai_not_configured", "no active profile");
    assert!(result["prompt_version"].is_null());
    assert_eq!(app.ai.call_count(), 0);

    app.run(&["activate-ai-profile", "1"]).await.success();
    assert_eq!(result_of(&app, &Request::ai()).await["scoring_mode"], "hybrid");
}

#[tokio::test]
async fn aihub_without_its_url_is_not_configured() {
    let app = leadscore().start().await;
    app.activate_ai(&["--provider", "aihub"]).await;

    let run = app.client().vkey("vk-0123456789").score(&Request::ai()).await;

    assert_fallback(&run["result"], "ai_not_configured", "no AIHUB_URL");
}

#[tokio::test]
async fn an_http_url_from_development_is_not_called_in_production() {
    let mut app = leadscore().ai().start().await;
    let (app_id, mut mapping) = (app.app().id.clone(), app.receiver().mapping());
    let https = kit::TlsFront::start(app.receiver().address());
    mapping["url"] = https.origin().into();
    app.map_webhook(&app_id, mapping);
    app.set("ENVIRONMENT", "production");
    app.restart().await;

    assert_fallback(&result_of(&app, &Request::ai()).await, "ai_not_configured", "http in production");
    assert_eq!(app.ai.call_count(), 0);
}

#[tokio::test]
async fn a_profile_that_can_never_finish_a_run_is_refused() {
    let installation = leadscore().migrated().await;
    let create = ["create-ai-profile", "--provider", "aihub", "--model", "m", "--calls-per-minute", "1"];

    let error = installation.run(&create).await.failure();

    assert!(error.contains("--timeout: expected at least 62s"), "{error}");
    installation.run(&[&create[..], &["--timeout", "62s"]].concat()).await.success();
}
