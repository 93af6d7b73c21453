//! Which of a model's quotes are kept.

use kit::{MockAi, Request};
use serde_json::{Value, json};

use super::{data_of, item, result_of};
use crate::leadscore;

/// A request whose messages `m-0`, `m-1` and so on have these senders and texts.
fn chat(lines: &[(&str, &str)]) -> Request {
    let message = |(index, (sender, content)): (usize, &(&str, &str))| json!({"id": format!("m-{index}"), "sender": sender, "sent_at": Request::CAPTURED_AT, "content": content});
    Request::ai()
        .with("/snapshot/conversations/0/messages", lines.iter().enumerate().map(message).collect::<Value>())
}

async fn kept(request: &Request, quotes: Vec<Value>) -> Value {
    let app = leadscore().ai().start().await;
    app.ai.answer_once(MockAi::completion(json!({"evidence": quotes})));
    result_of(&app, request).await["evidence"].take()
}

#[tokio::test]
async fn only_true_quotes_reach_the_second_call_and_the_result() {
    let app = leadscore().ai().start().await;
    let request = Request::ai().with("/snapshot/conversations/0/messages/1/id", 7);
    app.ai.answer_once(MockAi::completion(json!({"evidence": [
        item("m-1", "tôi sẽ chuyển khoản ngay"),
        item("m-1", "HỌC PHÍ  khoá\nielts"),
        item("m-1", "hoc phi"),
        item("m-1", " "),
        item("m-1", "11 triệu"),
        item("m-9", "Học phí"),
        item(7, "11 triệu"),
        {"conversation_id": "c-2", "message_id": "m-1", "quote": "Học phí", "signal": "positive"},
        {"conversation_id": "c-1", "message_id": "m-1", "quote": "Học phí", "signal": "hot"},
        "Học phí",
    ]})));

    let result = result_of(&app, &request).await;

    let kept = json!([item("m-1", "Học phí khóa IELTS"), item("7", "11 triệu")]);
    assert_eq!(result["evidence"], kept);
    assert_eq!(data_of(&app.ai.calls()[1])["evidence"], kept);
    assert!(!app.ai.calls()[1].text().contains("tôi sẽ chuyển khoản"));
}

#[tokio::test]
async fn a_quote_that_would_mislead_is_dropped() {
    let cases = [
        ("lead", "I am unable to pay", "able to pay"),
        ("lead", "Ngân sách 15 triệu", "5 triệu"),
        ("lead", "Giá 1.500.000 hả em", "500.000"),
        ("lead", "I can't", "I can"),
        ("lead", "Chị ko muốn đăng ký", "đăng ký"),
        ("bot", "Chào bạn, đăng ký ngay!", "đăng ký ngay"),
        ("system", "Lead assigned", "Lead assigned"),
        ("agent", "Em đã nhận cọc", "đã nhận cọc"),
    ];
    let quotes = cases.iter().enumerate().map(|(index, (.., quote))| item(format!("m-{index}"), quote));

    let kept = kept(&chat(&cases.map(|(sender, text, _)| (sender, text))), quotes.collect()).await;

    assert_eq!(kept, json!([item("m-7", "đã nhận cọc")]));
}

#[tokio::test]
async fn repeats_count_once_and_do_not_push_out_an_objection() {
    let text = "Chị thích lớp này lắm nhưng xa nhà quá";
    let mut objection = item("m-0", "xa nhà quá");
    objection["signal"] = "negative".into();
    let mut quotes = vec![item("m-0", text); 10];
    quotes.extend([
        item("m-0", "CHỊ THÍCH"),
        item("m-0", "lớp này lắm"),
        item("m-1", text),
        objection.clone(),
    ]);

    let kept = kept(&chat(&[("lead", text), ("lead", text)]), quotes).await;

    assert_eq!(kept, json!([item("m-0", text), objection]));
}

#[tokio::test]
async fn what_is_stored_is_bounded() {
    let app = leadscore().ai().start().await;
    let texts: Vec<_> = ('a'..='t').map(|letter| format!("{letter}{}", "ệ ".repeat(200))).collect();
    let request = chat(&texts.iter().map(|text| ("lead", text.as_str())).collect::<Vec<_>>());
    let quotes = |chars| {
        let start = move |text: &String| text.chars().take(chars).collect::<String>();
        texts.iter().enumerate().map(move |(index, text)| item(format!("m-{index}"), &start(text)))
    };
    let invented = std::iter::repeat_n(item("m-1", "never said"), 10);
    app.ai
        .answer_once(MockAi::completion(json!({"evidence": invented.chain(quotes(400)).collect::<Value>()})));
    app.ai.answer_once(MockAi::completion(
        json!({"reasoning": "ệ".repeat(2400), "score": 1, "confidence_percent": 1}),
    ));

    let result = result_of(&app, &request).await;

    assert_eq!(result["evidence"], quotes(300).take(10).collect::<Value>());
    assert_eq!(result["reasoning"], "ệ".repeat(2000));
}
