//! Conditions on a lead's messages. The cases and their outcomes are model-labelled.

use super::*;
use crate::request::{MAX_LISTED_VALUES, MAX_PHRASE_CHARS};

/// Returns a request with one rule, and a lead who sent `messages` a minute apart. They are listed newest first.
fn chat(messages: &Value, condition: Value) -> Value {
    let message = |(number, content)| json!({"id": number, "sender": "lead", "sent_at": format!("2026-09-30T07:{number:02}:00Z"), "content": content});
    let messages: Vec<_> = messages.as_array().unwrap().iter().enumerate().rev().map(message).collect();
    let rule = merged(json!({"id": "r", "points": 1, "field": "activity.lead_text"}), condition);
    let request = testing::request(Value::Null, json!({"rules": [rule]}));
    testing::with(request, "/snapshot/conversations", json!([{"id": "c", "messages": messages}]))
}

#[test]
fn every_labelled_chat_has_its_outcome() {
    let lines = include_str!("chats.jsonl").lines().chain(include_str!("hard-chats.jsonl").lines());
    let cases: Vec<Value> = lines.map(|line| line.parse().unwrap()).collect();
    let is_wrong = |case: &&Value| {
        let found = report(&chat(&case["messages"], case["condition"].clone())).breakdown[0].outcome;
        found.to_string() != case["outcome"]
    };
    let describe =
        |case: &Value| format!("{} {} {}", case["outcome"], case["condition"]["value"], case["messages"]);
    let wrong: Vec<_> = cases.iter().filter(is_wrong).map(describe).collect();
    assert!(wrong.is_empty(), "{} of {} are wrong:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}

/// Returns the ids of the matched message and of the one that withdrew the mention.
fn explained(messages: Value, condition: Value) -> Value {
    let request = testing::parse(&chat(&messages, condition)).unwrap();
    let comparison = request.scoring_config.rules()[0].condition.comparisons().next().unwrap();
    Lead::inspect(&request.snapshot, &request.scoring_config, |lead| {
        let [matched, withdrawing] = [lead.matched_message(comparison), lead.withdrawing_message(comparison)]
            .map(|found| found.map(|(_, message)| message.id.clone()));
        json!([lead.compare(comparison), matched, withdrawing])
    })
}

#[test]
fn unless_later_voids_only_what_came_before_it() {
    let trial =
        |operator: &str| json!({"operator": operator, "value": "học thử", "unless_later": "chỗ khác"});
    for (messages, expected) in [
        (json!(["học thử nhé", "à chị chọn chỗ khác", "cảm ơn"]), json!(["not_matched", null, "1"])),
        (json!(["học thử nhé, à chị chọn chỗ khác"]), json!(["not_matched", null, "0"])),
        (json!(["chỗ khác xa, cho bé học thử"]), json!(["matched", "0", null])),
        (json!(["học thử", "chỗ khác", "học thử", null]), json!(["matched", "2", null])),
        (json!(["học thử nhé", "chị không chọn chỗ khác đâu"]), json!(["matched", "0", null])),
        (json!(["học thử nhé", "không học thử nữa"]), json!(["not_matched", null, "1"])),
        (json!(["chỗ khác"]), json!(["not_matched", null, null])),
    ] {
        assert_eq!(explained(messages.clone(), trial("mentions")), expected, "{messages}");
        assert_ne!(explained(messages, trial("not_mentions"))[0], expected[0]);
    }
}

#[test]
fn a_longer_phrase_is_later_than_its_own_first_words() {
    let outcome = |value: &str, later: &str| {
        let condition = json!({"operator": "mentions", "value": value, "unless_later": later});
        explained(json!(["chị đăng ký chỗ khác rồi"]), condition)[0].clone()
    };
    assert_eq!(outcome("đăng ký", "đăng ký chỗ khác"), "not_matched");
    assert_eq!(outcome("đăng ký chỗ khác", "đăng ký"), "matched");
}

#[test]
fn a_profile_field_is_read_in_the_order_sent_and_without_its_markup() {
    assert_eq!(test(json!(["đăng ký nhé", "không đăng ký nữa"]), "mentions", "đăng ký"), NotMatched);
    assert_eq!(
        test("<p>Phụ huynh chưa muốn <strong>đăng ký</strong></p>", "mentions", "đăng ký"),
        NotMatched
    );
    assert_eq!(
        test("&lt;p&gt;chưa muốn &lt;b&gt;đăng ký&lt;/b&gt;&lt;/p&gt;", "mentions", "đăng ký"),
        NotMatched
    );
    for note in ["KH quan tâm khóa IELTS buổi tối", "Khách quan tâm khóa IELTS buổi tối"] {
        assert_eq!(test(note, "mentions", "quan tâm"), Matched);
        assert_eq!(test(note, "mentions", "không quan tâm"), NotMatched);
    }
}

#[test]
fn no_operator_reads_markup_or_quoted_history() {
    let messages =
        || json!(["Chị <b>cảm ơn</b>", "Ok\n\nOn 28 Sep 2026, Centre wrote:\n> cảm ơn, đặt cọc nhé"]);
    let contains = |value: &str| explained(messages(), json!({"operator": "contains", "value": value}));
    assert_eq!(contains("đặt cọc"), json!(["not_matched", null, null]));
    assert_eq!(contains("chị cảm ơn"), json!(["matched", "0", null]));
}

#[test]
fn a_phrase_does_not_span_a_separator() {
    let outcome = |value: &str| {
        explained(
            json!(["a", "b x c d", "e"]),
            json!({"operator": "mentions", "value": value, "separator": "x"}),
        )
    };
    assert_eq!(outcome("c d"), json!(["matched", "1", null]));
    assert_eq!(outcome("b x c"), json!(["not_matched", null, null]));
}

#[test]
fn unless_later_takes_phrases_and_only_beside_mentions() {
    let parsed = |operator: &str, later: Value| {
        testing::parse(&chat(&json!([]), json!({"operator": operator, "value": "a", "unless_later": later})))
    };
    let too_long = "a".repeat(MAX_PHRASE_CHARS + 1);
    for (operator, later) in [
        ("contains", json!("b")),
        ("mentions", json!([])),
        ("mentions", json!(["b", " "])),
        ("mentions", json!(true)),
        ("mentions", json!(too_long)),
    ] {
        let faults = json!(parsed(operator, later).err().unwrap());
        assert_eq!(faults[0]["pointer"], "/scoring_config/rules/0/unless_later", "{faults}");
    }
    assert!(parsed("mentions", json!(vec!["b"; MAX_LISTED_VALUES])).is_ok());
    assert!(parsed("mentions", json!(vec!["b"; MAX_LISTED_VALUES + 1])).is_err());

    let canonical = |later| parsed("mentions", later).unwrap().canonical();
    assert_ne!(canonical(json!("b")).fingerprint, canonical(json!("c")).fingerprint);
    let stored = canonical(json!(["b", "c"]));
    assert_eq!(testing::parse(&stored.json.parse().unwrap()).unwrap().canonical().json, stored.json);
}
