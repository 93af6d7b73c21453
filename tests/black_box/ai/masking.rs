//! The profile option `--mask-contacts`.

use kit::{MockAi, Request};
use serde_json::json;

use super::{data_of, item, result_of};
use crate::leadscore;

const TEXT: &str =
    "Gọi chị số 0912.345.678 hoặc lan.anh@example.com nhé. CMND 273456700, cọc 1.500.000đ ngày 05.10.2026.";

fn request() -> Request {
    Request::ai()
        .profile("guardian", json!({"email": "bo.lan@example.com", "cccd": "079 123 456 789"}))
        .profile("budget", "120000000.000000")
        .with("/snapshot/conversations/0/messages/0/content", TEXT)
}

#[tokio::test]
async fn contacts_reach_neither_call_and_quotes_are_stored_as_written() {
    let app = leadscore().start().await;
    app.activate_ai(&["--provider", "openai-compatible", "--url", &app.ai.url(), "--mask-contacts"]).await;
    let quotes = [item("m-1", "số [phone] hoặc [EMAIL] nhé"), item("m-1", "[id number], cọc 1.500.000đ")];
    app.ai.answer_once(MockAi::completion(json!({"evidence": quotes})));

    let result = result_of(&app, &request()).await;

    let stored = [
        item("m-1", "số 0912.345.678 hoặc lan.anh@example.com nhé"),
        item("m-1", "273456700, cọc 1.500.000đ"),
    ];
    assert_eq!(result["evidence"], json!(stored));
    for call in app.ai.wait_for_calls(2).await {
        for contact in ["0900000001", "345.678", "example.com", "273456700", "456 789"] {
            assert!(!call.text().contains(contact), "{contact} in {}", data_of(&call));
        }
        let snapshot = &data_of(&call)["snapshot"];
        let sent = "Gọi chị số [phone] hoặc [email] nhé. CMND [id number], cọc 1.500.000đ ngày 05.10.2026.";
        assert_eq!(snapshot["conversations"][0]["messages"][0][3], sent);
        assert_eq!(snapshot["lead_profile"]["budget"], "120000000.000000");
    }
    assert_eq!(result["rule_score"], 10, "rules still see the phone number");
}

#[tokio::test]
async fn nothing_is_masked_by_default() {
    let app = leadscore().ai().start().await;

    result_of(&app, &request()).await;

    assert!(app.ai.wait_for_calls(2).await.iter().all(|call| call.text().contains(TEXT)));
}
