//! `test-ai-profile`

use kit::{Answer, Call, Installation, MockAi};
use serde_json::json;

use super::data_of;
use crate::{leadscore, samples::SAMPLES};

const VKEY: &str = "vk-typed-0123456789";

/// Quotes the first message of whichever lead it is sent.
fn quoting(call: &Call) -> Answer {
    if call.is_score_pass() {
        return MockAi::sensible(call);
    }
    let conversation = &data_of(call)["snapshot"]["conversations"][0];
    let message = &conversation["messages"][0];
    MockAi::completion(json!({"evidence": [{
        "conversation_id": conversation["id"], "message_id": message[0],
        "quote": message[3], "signal": "neutral",
    }]}))
}

async fn with_aihub(ai: &MockAi) -> Installation {
    let installation = leadscore().set("AIHUB_URL", ai.url()).migrated().await;
    installation.activate_ai(&["--provider", "aihub"]).await;
    installation
}

#[tokio::test]
async fn an_inactive_version_is_tried_on_every_sample_and_nothing_is_stored() {
    let (installation, ai) = (leadscore().migrated().await, MockAi::start());
    ai.answer_with(quoting);
    let create = ["create-ai-profile", "--provider", "openai-compatible", "--model", "m", "--url", &ai.url()];
    installation.run(&create).await.success();

    let text = installation.run(&["test-ai-profile", "1"]).await.success().stdout;
    let report = installation.json(&["test-ai-profile", "1"]).await;

    for part in
        ["AI 80 with 90% confidence", MockAi::REASONING, "Evidence (neutral", " s, 200 tokens in, 40 out"]
    {
        assert_eq!(text.matches(part).count(), SAMPLES.len(), "{part} in {text}");
    }
    for (index, sample) in SAMPLES.iter().enumerate() {
        let scored = &report["samples"][index];
        assert_eq!(
            json!([scored["name"], scored["result"]["ai_score"]]),
            json!([sample.name, MockAi::SCORE])
        );
        assert!(scored["duration_ms"].is_u64() && scored["hint"].is_null(), "{scored}");
    }
    assert_eq!(installation.database.count("runs").await, 0);
}

#[tokio::test]
async fn the_vkey_comes_from_standard_input_however_the_file_was_saved() {
    let ai = MockAi::start();
    let installation = with_aihub(&ai).await;

    for input in [VKEY.to_owned(), format!("\u{feff}{VKEY}\r\n")] {
        installation.run_with_input(&["test-ai-profile"], &input).await.success();
    }

    let with_key = ai.calls_where(|call| call.header("Authorization") == Some(&format!("Bearer {VKEY}")));
    assert_eq!(with_key.len(), 4 * SAMPLES.len());
    assert!(installation.run(&["test-ai-profile"]).await.failure().contains("standard input"));
}

#[tokio::test]
async fn a_failure_gives_its_code_and_a_hint_but_not_the_providers_text() {
    let ai = MockAi::start();
    ai.answer_once(Answer::json(401, json!({"error": format!("bad key {VKEY}")})));

    let output = with_aihub(&ai).await.run_with_input(&["test-ai-profile"], VKEY).await;

    assert!(
        output.stdout.contains("ai_auth_failed") && output.stdout.contains("scored 5 of 6"),
        "{output:?}"
    );
    assert!(!format!("{output:?}").contains(VKEY));
    assert!(output.failure().contains("ai_auth_failed. The provider refused the key."));
}

#[tokio::test]
async fn what_is_missing_is_named_before_any_call() {
    let installation = leadscore().migrated().await;
    assert!(installation.run(&["test-ai-profile"]).await.failure().contains("no AI profile is active"));
    assert!(installation.run(&["test-ai-profile", "7"]).await.failure().contains("no AI profile 7"));

    installation.activate_ai(&["--provider", "aihub"]).await;
    assert!(installation.run(&["test-ai-profile"]).await.failure().contains("AI_PLATFORM_AIHUB_URL"));
}
