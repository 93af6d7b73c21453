//! Contacts are masked unless the profile says `--mask-contacts=false`.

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
    let app = leadscore().ai().start().await;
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
async fn only_an_explicit_false_sends_contacts() {
    for (option, is_sent) in
        [("--mask-contacts", false), ("--mask-contacts=true", false), ("--mask-contacts=false", true)]
    {
        let app = leadscore().ai().profile_options(&[option]).start().await;

        result_of(&app, &request()).await;

        assert!(
            app.ai.wait_for_calls(2).await.iter().all(|call| call.text().contains(TEXT) == is_sent),
            "{option}"
        );
    }
}

#[tokio::test]
async fn contacts_are_masked_as_people_and_forms_really_write_them() {
    let app = leadscore().ai().start().await;
    let message = |text| Request::ai().with("/snapshot/conversations/0/messages/0/content", text);
    let link = "https://example.com/thanks?email=lan.mau%40example.com";
    for (request, contact) in [
        (message("+84912000111 đồng ý cho bé học thử"), "912000111"),
        (message("sđt của anh 09.15.08.1995 nhé"), "08.1995"),
        (message("SĐT2:091 200 0111"), "200 0111"),
        (message("Số chị là 0912/000/111 nhé"), "000/111"),
        (Request::ai().profile("mobilephone", "(415) 555-0134"), "555-0134"),
        (Request::ai().profile("landing_page", link), "lan.mau"),
    ] {
        result_of(&app, &request).await;

        let calls = app.ai.take_calls();
        assert!(calls.len() == 2 && !calls.iter().any(|call| call.text().contains(contact)), "{contact}");
    }
}

#[tokio::test]
async fn an_id_that_is_a_contact_gets_an_alias_and_its_quotes_are_kept() {
    let app = leadscore().ai().start().await;
    let (conversation_id, message_id) = ("zalo:84912000111", "lan@example.com/7");
    app.ai.answer_with(|call| {
        let conversation = &data_of(call)["snapshot"]["conversations"][0];
        let mut quote = item(conversation["messages"][0][0].clone(), MockAi::QUOTE);
        quote["conversation_id"] = conversation["id"].clone();
        if call.is_score_pass() { MockAi::sensible(call) } else { MockAi::completion(json!([quote])) }
    });
    let request = Request::ai()
        .with("/snapshot/conversations/0/id", conversation_id)
        .with("/snapshot/conversations/0/messages/0/id", message_id);

    let quote = &result_of(&app, &request).await["evidence"][0];

    assert_eq!([&quote["conversation_id"], &quote["message_id"]], [conversation_id, message_id]);
    assert!(
        app.ai.calls_where(|call| ["912000111", "lan@"].iter().any(|it| call.text().contains(it))).is_empty()
    );
}
