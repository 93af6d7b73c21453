//! What servers put in a reply with status 200, and what of it is kept.

use std::time::Duration;

use kit::{Answer, MockAi, Request};
use serde_json::{Value, json};

use super::{assert_fallback, item, result_after, result_of};
use crate::leadscore;

const SCORED: &str = r#"{"reasoning": "Sẵn sàng {mua}.", "score": 70, "confidence_percent": 55}"#;
const DRAFT: &str = r#"{"reasoning": "Maybe.", "score": 10, "confidence_percent": 10}"#;
const MIB: usize = 1024 * 1024;

fn choice(choice: Value) -> Answer {
    Answer::json(200, json!({"choices": [choice]}))
}

fn in_channels(thinking: &str, answer: &str) -> String {
    format!(
        "<|channel|>analysis<|message|>First try: {thinking} No.<|end|><|start|>assistant<|channel|>final<|message|>{answer}"
    )
}

/// [`SCORED`] in a body of `size` bytes, which begins with blank lines.
fn padded(size: usize) -> Answer {
    let body = json!({"choices": [{"message": {"content": SCORED}}]}).to_string();
    Answer::status(200).body("\n".repeat(size - body.len()) + &body)
}

#[tokio::test]
async fn a_hybrid_result_has_evidence_tokens_and_the_prompt_version() {
    let result = result_of(&leadscore().ai().start().await, &Request::ai()).await;

    assert_eq!(result["scoring_mode"], "hybrid");
    assert_eq!(result["final_score"], Request::HYBRID_SCORE);
    assert_eq!(result["ai_confidence"], 0.9);
    assert_eq!(result["reasoning"], MockAi::REASONING);
    assert_eq!(result["evidence"], json!([item("m-1", MockAi::QUOTE)]));
    assert_eq!(result["ai_usage"], json!({"prompt_tokens": 200, "completion_tokens": 40}));
    assert_eq!(result["prompt_version"], domain::ai::PROMPT_VERSION);
}

#[tokio::test]
async fn an_answer_is_read_in_every_wrapping() {
    let app = leadscore().ai().start().await;
    let (head, tail) = SCORED.split_at(13);
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "{\"score\": 1}"}]},
        {"type": "text", "text": head},
        {"type": "text", "text": tail},
    ]);
    for (case, answer) in [
        ("typed parts", choice(json!({"message": {"content": parts}}))),
        ("a fence", MockAi::completion(format!("```json\n{SCORED}\n```"))),
        ("thinking", MockAi::completion(format!("<think>{{\"score\": 1}} or {{</think>\n\n{SCORED}"))),
        ("a draft in <thought>", MockAi::completion(format!("<thought>{DRAFT}</thought>{SCORED}"))),
        ("a draft in <thinking>", MockAi::completion(format!("<thinking>{DRAFT}</thinking>\n{SCORED}"))),
        ("a draft in [THINK]", MockAi::completion(format!("[THINK]{DRAFT}[/THINK]{SCORED}"))),
        ("a draft in a channel", MockAi::completion(in_channels(DRAFT, SCORED))),
        (
            "the same answer twice",
            MockAi::completion(format!("```json\n{SCORED}\n```\nFinal answer:\n{SCORED}")),
        ),
        ("a tool call's wrapper", MockAi::completion(format!(r#"{{"json_tool_call": {SCORED}}}"#))),
        ("a score in quotes", MockAi::completion(SCORED.replace("70", "\"70\""))),
        ("a raw line break", MockAi::completion(SCORED.replace("{mua}.", "{mua}.\n"))),
        ("unknown fields", MockAi::completion(SCORED.replacen('{', r#"{"next_action": "call", "#, 1))),
        ("a fraction", MockAi::completion(SCORED.replace("70", "69.6"))),
        ("nulls", choice(json!({"error": null, "message": {"content": SCORED, "refusal": null}}))),
        ("blank lines, up to the cap", padded(MIB)),
    ] {
        let result = result_after(&app, answer).await;
        let read = json!([result["ai_score"], result["ai_confidence"], result["reasoning"]]);
        assert_eq!(read, json!([70, 0.55, "Sẵn sàng {mua}."]), "{case}: {result}");
    }
}

#[tokio::test]
async fn usage_may_be_absent() {
    let app = leadscore().ai().start().await;
    app.ai.answer_once(choice(json!({"message": {"content": r#"{"evidence": []}"#}})));

    let result = result_after(&app, choice(json!({"message": {"content": SCORED}}))).await;

    assert_eq!(json!([result["scoring_mode"], result["ai_usage"]]), json!(["hybrid", null]));
}

#[tokio::test]
async fn thinking_tokens_count_as_completion_tokens() {
    let app = leadscore().ai().start().await;
    let usage = json!({"prompt_tokens": 50, "completion_tokens": 5, "total_tokens": 355});
    let reply = json!({"choices": [{"message": {"content": SCORED}}], "usage": usage});

    let result = result_after(&app, Answer::json(200, reply)).await;

    assert_eq!(result["ai_usage"], json!({"prompt_tokens": 150, "completion_tokens": 325}));
}

#[tokio::test]
async fn evidence_is_read_as_models_write_it_without_a_schema() {
    let app = leadscore().ai().start().await;
    let quotes = [item("m-1", "Học phí HALF"), item("m-1", MockAi::QUOTE)];
    let text = json!({"evidence": quotes}).to_string();
    let body = json!({"choices": [{"message": {"content": text}}]}).to_string();
    for (case, answer) in [
        ("a bare list", MockAi::completion(json!(quotes))),
        ("a capital letter", MockAi::completion(text.replace("positive", "Positive"))),
        ("half an emoji in the answer", MockAi::completion(text.replace("HALF", r"\ud83d"))),
        ("half an emoji in the body", Answer::status(200).body(body.replace("HALF", r"\ud83d"))),
    ] {
        app.ai.answer_once(answer);
        let result = result_of(&app, &Request::ai()).await;
        assert_eq!(result["evidence"].as_array().unwrap().last(), Some(&quotes[1]), "{case}");
    }
}

#[tokio::test]
async fn a_refusal_or_filter_is_named() {
    let app = leadscore().ai().start().await;
    for refusal in [
        json!({"finish_reason": "stop", "message": {"content": null, "refusal": "I cannot help."}}),
        json!({"message": {"content": [{"type": "refusal", "refusal": "I cannot help."}]}}),
        json!({"finish_reason": "content_filter", "message": {"content": SCORED}}),
        json!({"finish_reason": "content_filter: PROHIBITED_CONTENT"}),
    ] {
        assert_fallback(
            &result_after(&app, choice(refusal.clone())).await,
            "ai_refused",
            &refusal.to_string(),
        );
    }
}

#[tokio::test]
async fn a_cut_off_oversized_or_malformed_answer_is_invalid() {
    let app = leadscore().ai().start().await;
    for (case, answer) in [
        ("null content", choice(json!({"finish_reason": "stop", "message": {"content": null}}))),
        ("cut off", choice(json!({"finish_reason": "length", "message": {"content": SCORED}}))),
        ("unfinished thinking", MockAi::completion(format!("<think>{SCORED}"))),
        ("only a draft", MockAi::completion(format!("<thought>{DRAFT}</thought>"))),
        ("an unfinished draft", MockAi::completion(format!("[THINK]{DRAFT}"))),
        ("a score on another scale", MockAi::completion(SCORED.replace("70", "0.85"))),
        ("a confidence on another scale", MockAi::completion(SCORED.replace("55", "0.9"))),
        ("a confidence of 1.0", MockAi::completion(SCORED.replace("55", "1.0"))),
        ("only a draft in a channel", MockAi::completion(in_channels(DRAFT, "I cannot judge this lead."))),
        ("two answers", MockAi::completion(format!("{DRAFT} {SCORED}"))),
        ("prose", MockAi::completion("About 70, I think.")),
        ("out of range", MockAi::completion(SCORED.replace("70", "101"))),
        ("no confidence", MockAi::completion(json!({"reasoning": "r", "score": 70}))),
        ("no choices", Answer::json(200, json!({"choices": []}))),
        ("a web page", Answer::status(200).body("<html>Sign in</html>")),
        ("a byte over the cap", padded(MIB + 1)),
        ("no end", Answer::status(200).endless(vec![b' '; MIB / 4], Duration::ZERO)),
    ] {
        let result = result_after(&app, answer).await;
        assert_fallback(&result, "ai_invalid_response", case);
        assert!(
            result["ai_usage"]["prompt_tokens"].as_u64() >= Some(100),
            "the first call cost tokens: {case}"
        );
    }
}

#[tokio::test]
async fn a_first_answer_without_a_list_ends_the_run() {
    let app = leadscore().ai().start().await;
    app.ai.answer_once(MockAi::completion(json!({"evidence": "none"})));

    assert_fallback(&result_of(&app, &Request::ai()).await, "ai_invalid_response", "no list");
    assert_eq!(app.ai.call_count(), 1);
}

#[tokio::test]
async fn an_answer_to_a_prompt_that_the_server_cut_is_no_score() {
    let app = leadscore().ai().start().await;
    let long = || Request::ai().profile("notes", "Phụ huynh hỏi về lịch học. ".repeat(2400));
    for (request, tokens, calls, is_cut) in [
        (long(), [4096, 4096], 1, true),
        (long(), [999, 999], 2, false),
        (long(), [21_000, 21_400], 2, false),
        (Request::ai(), [2048, 2048], 2, true),
        (Request::ai(), [1700, 2048], 2, false),
    ] {
        app.ai.answer_with(move |call| {
            let content = if call.is_score_pass() { SCORED } else { "[]" };
            let usage =
                json!({"prompt_tokens": tokens[usize::from(call.is_score_pass())], "completion_tokens": 9});
            Answer::json(200, json!({"choices": [{"message": {"content": content}}], "usage": usage}))
        });

        let result = result_of(&app, &request).await;

        assert_eq!(result["ai_error_code"], json!(is_cut.then_some("ai_context_too_long")), "{tokens:?}");
        assert_eq!(app.ai.take_calls().len(), calls, "{tokens:?}");
        assert_eq!(result["ai_usage"]["completion_tokens"], 9 * calls);
    }
}
