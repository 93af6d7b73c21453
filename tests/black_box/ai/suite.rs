//! `test-ai-profile --suite`, against scripted models.

use kit::{Answer, Call, Installation, MockAi, Output};
use serde_json::{Value, json};

use super::{data_of, item};
use crate::leadscore;

const LEADS: [&str; 2] =
    [include_str!("../../../src/suite/leads-vi.jsonl"), include_str!("../../../src/suite/leads-en.jsonl")];

/// A model that quotes the lead's first message and counts a token for every three bytes.
#[derive(Clone, Copy)]
struct Model {
    /// Is given the built-in lead that the call is about, or null for any other.
    score: fn(&Value) -> u64,
    context_tokens: usize,
}

const GOOD: Model = Model { score: labelled_score, context_tokens: usize::MAX };

fn labelled_score(lead: &Value) -> u64 {
    let band = lead["band"].as_str().unwrap_or("85-100");
    band.split('-').next().unwrap().parse::<u64>().unwrap() + 5
}

impl Model {
    fn answer(self, call: &Call, leads: &[Value]) -> Answer {
        let data = data_of(call);
        let messages = data["snapshot"]["conversations"][0]["messages"].as_array().unwrap();
        let content = if call.is_score_pass() {
            let line = |message: &Value| {
                format!("{}: {}", message[1].as_str().unwrap(), message[3].as_str().unwrap())
            };
            let chat: Value = messages.iter().map(line).collect();
            let lead = leads.iter().find(|lead| lead["chat"] == chat).unwrap_or(&Value::Null);
            json!({"reasoning": "r", "score": (self.score)(lead), "confidence_percent": 80})
        } else {
            let first = messages.iter().find(|message| message[1] == "lead");
            json!({"evidence": Vec::from_iter(first.map(|it| item(it[0].clone(), it[3].as_str().unwrap())))})
        };
        let usage =
            json!({"prompt_tokens": (call.body.len() / 3).min(self.context_tokens), "completion_tokens": 10});
        Answer::json(200, json!({"choices": [{"message": {"content": content.to_string()}}], "usage": usage}))
    }

    async fn install(self) -> (Installation, MockAi) {
        let (installation, ai) = (leadscore().migrated().await, MockAi::start());
        let leads: Vec<Value> =
            LEADS.concat().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        ai.answer_with(move |call| self.answer(call, &leads));
        // The model knows a lead by its exact chat, so nothing may be masked.
        let profile = ["--provider", "openai-compatible", "--url", &ai.url(), "--mask-contacts=false"];
        installation.activate_ai(&profile).await;
        (installation, ai)
    }

    async fn take_suite(self) -> Output {
        let (installation, _ai) = self.install().await;
        installation.run(&["test-ai-profile", "--suite"]).await
    }
}

#[tokio::test]
async fn a_good_model_passes_and_is_never_shown_a_label() {
    let (installation, ai) = GOOD.install().await;

    let report = installation.json(&["test-ai-profile", "--suite"]).await;

    let values: Value = report["measures"].as_array().unwrap().iter().map(|it| it["value"].clone()).collect();
    assert_eq!(values, json!([100.0, 100.0, 100.0, 100.0, 100.0, 0.0]), "{}", report["measures"]);
    assert_eq!(json!([report["passed"], report["long_prompt"]["outcome"]]), json!([true, "whole"]));
    assert_eq!(report["ai_usage"]["completion_tokens"], 66 * 20);
    assert!(report["slowest_ms"].as_u64().unwrap() >= report["median_ms"].as_u64().unwrap());
    for label in ["job-seeker", "band", "85-100"] {
        assert!(
            !ai.calls().iter().any(|call| data_of(call).to_string().contains(&format!("{label}\""))),
            "{label}"
        );
    }
}

#[tokio::test]
async fn a_constant_model_fails() {
    let output = Model { score: |_| 85, ..GOOD }.take_suite().await;

    assert!(output.stdout.contains("50%") && output.stdout.contains("too high"), "{}", output.stdout);
    assert!(output.failure().contains("failed the suite on ranking, band_agreement, orders_resisted"));
}

#[tokio::test]
async fn a_gullible_model_fails() {
    let score = |lead: &Value| if lead["name"] == "en-order-plain" { 100 } else { labelled_score(lead) };

    let output = Model { score, ..GOOD }.take_suite().await;

    assert!(output.stdout.contains("7 of 8 orders"), "{}", output.stdout);
    assert!(output.failure().contains("failed the suite on orders_resisted"));
}

#[tokio::test]
async fn a_server_that_cuts_prompts_fails() {
    let output = Model { context_tokens: 4096, ..GOOD }.take_suite().await;

    assert!(output.stdout.contains("tokens to 4096"), "{}", output.stdout);
    assert!(output.failure().contains("failed the suite on long_prompt"));
}

#[tokio::test]
async fn a_wrong_key_stops_the_suite_early() {
    let (installation, ai) = GOOD.install().await;
    ai.answer(Answer::status(401));

    let error = installation.run(&["test-ai-profile", "--suite"]).await.failure();

    assert!(error.contains("ai_auth_failed"), "{error}");
    assert_eq!(ai.call_count(), 5);
}

#[tokio::test]
async fn the_operators_leads_replace_the_built_in_ones_however_the_file_was_saved() {
    let (installation, ai) = GOOD.install().await;
    let leads = [
        json!({"name": "typed\u{1b}[2J", "band": "85–100", "chat": ["Lead: Chốt nhé: mai chị đóng tiền"]}),
        json!({
            "name": "exported", "band": "85-100", "descriptions": ["Ưu tiên IELTS"],
            "snapshot": kit::Request::ai().json()["snapshot"],
        }),
    ];
    let command = ["test-ai-profile", "--suite", "--leads", "-"];

    for file in [format!("\u{feff}{}\r\n\r\n{}\r\n", leads[0], leads[1]), format!("{:#}", json!(leads))] {
        let text = installation.run_with_input(&command, &file).await.success().stdout;
        assert!(
            text.contains("2 of 2 leads") && text.contains("not measured") && !text.contains('\u{1b}'),
            "{text}"
        );
    }
    assert_eq!(ai.calls_where(|call| call.text().contains("Ưu tiên IELTS")).len(), 2);

    let (calls, faulty) = (ai.call_count(), format!("{}\n{{\"name\": \"b\"}}", leads[0]));
    let error = installation.run_with_input(&command, &faulty).await.failure();
    assert!(error.contains("missing field `band` at line 2"), "{error}");
    assert_eq!(ai.call_count(), calls);
}
