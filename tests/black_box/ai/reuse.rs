//! `ai_reuse_days`: a rescore takes the earlier AI answer.

use futures_util::{StreamExt, stream};
use kit::{Answer, MockAi, Request};
use serde_json::{Value, json};

use super::{assert_fallback, result_of};
use crate::leadscore;

const CAPTURED_AT: &str = "/snapshot/captured_at";

fn reusing() -> Request {
    Request::ai().with("/scoring_config/ai_reuse_days", 7)
}

#[tokio::test]
async fn an_edit_of_points_reuses_the_answer_and_blends_it_anew_also_in_an_outage() {
    let app = leadscore().ai().start().await;
    let first = app.client().score(&Request::ai()).await;
    assert_eq!(first["result"]["ai_reused_from"], Value::Null);
    app.ai.answer(Answer::hang());

    for captured_at in [Request::CAPTURED_AT, "2026-10-07T08:00:00Z"] {
        let edited = reusing().with("/scoring_config/rules/0/points", 30).with(CAPTURED_AT, captured_at);
        let result = result_of(&app, &edited).await;

        assert_eq!(result["ai_reused_from"], first["run_id"], "never a run that itself reused");
        let fresh =
            json!([result["scoring_mode"], result["rule_score"], result["final_score"], result["ai_usage"]]);
        assert_eq!(fresh, json!(["hybrid", 60, 70, null]));
        for field in ["ai_score", "ai_confidence", "reasoning", "evidence", "prompt_version"] {
            assert_eq!(result[field], first["result"][field], "{field}");
        }
    }
    assert_eq!(app.ai.call_count(), 2);
}

#[tokio::test]
async fn anything_else_that_differs_means_new_calls() {
    let app = leadscore().apps(2).ai().start().await;
    result_of(&app, &Request::ai()).await;

    for (case, request) in [
        ("no option", Request::ai()),
        ("too late", reusing().with(CAPTURED_AT, "2026-10-07T08:00:01Z")),
        ("earlier", reusing().with(CAPTURED_AT, "2026-09-30T07:59:59Z")),
        ("account", reusing().account("43")),
        ("subject", reusing().subject("L-2")),
        ("profile", reusing().profile("phone", "0900000002")),
        ("message", reusing().with("/snapshot/conversations/0/messages/1/content", "Dạ 12 triệu ạ.")),
        ("description", reusing().with("/scoring_config/rules/2/description", "Hỏi lịch học")),
    ] {
        app.ai.take_calls();
        let result = result_of(&app, &request).await;
        assert_eq!((&result["ai_reused_from"], app.ai.calls().len()), (&Value::Null, 2), "{case}");
    }
    assert_eq!(app.client_of(1).score(&reusing()).await["result"]["ai_reused_from"], Value::Null);
    assert!(result_of(&app, &reusing()).await["ai_reused_from"].is_string());
    app.activate_ai(&["--provider", "openai-compatible", "--url", &app.ai.url()]).await;
    assert_eq!(result_of(&app, &reusing()).await["ai_reused_from"], Value::Null, "a new profile version");
}

#[tokio::test]
async fn neither_a_fallback_nor_an_erased_run_is_reused() {
    let app = leadscore().ai().start().await;
    app.ai.answer(Answer::status(500));
    assert_fallback(&result_of(&app, &reusing()).await, "ai_unavailable", "the first run");
    app.ai.answer_with(MockAi::sensible);
    assert_eq!(result_of(&app, &reusing()).await["ai_reused_from"], Value::Null);

    app.run(&["delete-subject", &app.app().id, Request::ACCOUNT, Request::SUBJECT, "--yes"]).await.success();

    let result = result_of(&app, &reusing()).await;
    assert_eq!(json!([result["scoring_mode"], result["ai_reused_from"]]), json!(["hybrid", null]));
}

#[tokio::test]
async fn aihub_still_needs_its_key() {
    let app = leadscore().aihub().start().await;
    let first = app.client().vkey("a-tenants-key").score(&Request::ai()).await;

    let without_key = result_of(&app, &reusing()).await;
    let with_key = app.client().vkey("a-tenants-key").score(&reusing()).await;

    assert_eq!(without_key["scoring_mode"], "rules_only_fallback");
    assert_eq!(with_key["result"]["ai_reused_from"], first["run_id"]);
}

#[tokio::test]
async fn a_rescore_of_a_thousand_unchanged_leads_makes_no_call() {
    let app = leadscore().ai().start().await;
    let client = app.client();
    for request in [Request::ai, || reusing().with("/scoring_config/rules/0/points", 30)] {
        let post = async |lead| _ = client.insist(&request().subject(&format!("L-{lead}"))).await;
        stream::iter(0..1000).for_each_concurrent(16, post).await;
        app.settled().await;

        assert_eq!(app.ai.call_count(), 2000);
    }
    assert_eq!(client.get("/v1/lead-scoring/usage").await.expect(200).json["usage"][0]["reused"], 1000);
}
