use super::*;

#[test]
fn decimal_text_is_taken_wherever_a_rule_needs_a_number() {
    assert_eq!(test(6.5, "in", json!(["a", "6.50"])), Matched);
    assert_eq!(test("6.5", "in", json!(["6.50", 7])), Matched);
    assert_eq!(test(16, "between", json!(["14.0", 18])), Matched);
    assert_eq!(test("2026-09-25", "within_days", "7.0"), Matched);
    assert_eq!(test(500, "eq", "500.000"), NotMatched);
    assert_eq!(test(12, "contains", "12.0"), NotMatched);
}

#[test]
fn a_rule_value_of_invisible_characters_is_valid_and_matches_nothing() {
    let condition = merged(on_x("contains", "\u{200b}"), json!({"whole_words": true}));
    assert_eq!(outcome(json!({"x": "a, b\u{200b}"}), condition, Value::Null), NotMatched);
}

#[test]
fn a_multi_select_is_found_between_invisible_marks() {
    assert_eq!(test("\u{feff}^a^,^\u{200b}^,^b^", "eq", "b"), Matched);
}

#[test]
fn a_separator_parts_text_for_its_own_condition_only() {
    let split = |x: Value, separator: &str, operator, value: Value| {
        let condition = merged(on_x(operator, value), json!({"separator": separator}));
        outcome(json!({"x": x}), condition, json!({"blank_values": ["n/a", "none"]}))
    };
    assert_eq!(split(json!("Q&amp;A; TOEIC"), ";", "eq", json!("q&a")), Matched);
    assert_eq!(split(json!(["a", "b\r\nc"]), "\n", "eq", json!("b")), Matched);
    assert_eq!(split(json!("7；16"), ";", "gte", json!(14)), Matched);
    assert_eq!(split(json!(6.5), ".", "eq", json!(6.5)), Matched);
    assert_eq!(split(json!(" ; None;"), ";", "exists", Value::Null), NotMatched);
    assert_eq!(split(json!("N/A"), "/", "exists", Value::Null), NotMatched);

    let both = json!({"all": [on_x("eq", "a;b"), merged(on_x("eq", "b"), json!({"separator": ";"})), on_x("neq", "b")]});
    assert_eq!(outcome(json!({"x": "a;b"}), both, Value::Null), Matched);
}

#[test]
fn placeholders_are_blank_in_lists_and_as_numbers() {
    let config = || json!({"blank_values": ["Chưa rõ", "-1"]});
    for x in [json!("CHƯA  RÕ"), json!("^chưa rõ^"), json!([-1, "-1"])] {
        assert_eq!(outcome(json!({"x": x}), on_x("eq", false), config()), Matched, "{x}");
    }
    assert_eq!(outcome(json!({"x": "chưa rõ lắm"}), on_x("exists", Value::Null), config()), Matched);
}

#[test]
fn a_rule_that_names_a_placeholder_or_an_error_matches_it() {
    for x in ["None", "Không rõ", "#N/A", "0000-00-00", "[\"a\"]", "'+84"] {
        let outcomes =
            [test(x, "eq", x), test(x, "not_in", json!(["b", x.to_uppercase()])), test(x, "contains", x)];
        assert_eq!(outcomes, [Matched, NotMatched, Matched], "{x}");
    }
    assert_eq!([test("None", "contains", "no"), test("None", "mentions", "none")], [NotMatched, Matched]);
    let bare = merged(on_x("eq", "khong ro"), json!({"ignore_accents": true, "separator": ";"}));
    assert_eq!(outcome(json!({"x": "a; Không rõ"}), bare, Value::Null), Matched);
}

#[test]
fn a_spreadsheets_error_is_unreadable_under_every_operator() {
    for (operator, value) in [
        ("exists", Value::Null),
        ("not_exists", Value::Null),
        ("eq", json!(false)),
        ("not_mentions", json!("a")),
        ("lt", json!(1)),
    ] {
        assert_eq!(test("#DIV/0!", operator, value), Unreadable, "{operator}");
    }
}

#[test]
fn a_chat_has_no_placeholders() {
    let rule = json!({"id": "r", "points": 1, "field": "activity.lead_text", "operator": "contains", "value": "không"});
    let message = json!({"id": 1, "sender": "lead", "sent_at": 1_790_755_200, "content": "không có"});
    let request = testing::request(Value::Null, json!({"rules": [rule]}));
    let request =
        testing::with(request, "/snapshot/conversations", json!([{"id": 1, "messages": [message]}]));
    assert_eq!(report(&request).breakdown[0].outcome, Matched);
}

#[test]
fn equal_text_may_be_a_whole_number_or_a_date_in_another_spelling() {
    assert_eq!([test("11.0", "in", json!(["10", "11"])), test("11", "eq", "11.00")], [Matched; 2]);
    assert_eq!(
        [test("011", "eq", "11"), test("500.000", "eq", "500"), test("soon", "eq", "2026-09-25")],
        [NotMatched; 3]
    );
    assert_eq!(test("25 Sep 2026 23:00", "not_in", json!(["a", "2026-09-25"])), NotMatched);
    assert_eq!(test("2026-09-30 08:00:00", "eq", "2026-09-30T15:00:00+07:00"), Matched);
    assert_eq!(test("2026-09-25", "eq", "20260925"), NotMatched);
    assert_eq!(test("03/04/2026", "neq", "2026-04-03"), Unreadable);
}

#[test]
fn what_an_export_wraps_around_a_value_does_not_count() {
    for x in ["'+84901", "p:+84901", "=\"+84901\"", "['+84901']", "{+84901,NULL}"] {
        assert_eq!(test(x, "starts_with", "+84"), Matched, "{x}");
    }
}

#[test]
fn the_next_days_run_from_now_to_the_same_time_of_day() {
    let times = [
        "2026-09-30T07:59:59Z",
        "2026-09-30T08:00:00Z",
        "2026-10-02T08:00:00Z",
        "2026-10-02T08:00:01Z",
        "2026-10-02",
        "2026-10-03",
    ];
    assert_eq!(
        times.map(|x| test(x, "within_next_days", 2) == Matched),
        [false, true, true, false, true, false]
    );
}

#[test]
fn ignore_accents_lets_a_phrase_match_any_accents() {
    let condition = merged(on_x("mentions", "đắt"), json!({"ignore_accents": true}));
    assert_eq!(outcome(json!({"x": "đặt cọc"}), condition, Value::Null), Matched);
}

#[test]
fn the_base_score_is_added_before_the_clamp() {
    let score = |points: i32| {
        let rule = merged(on_x("eq", 1), json!({"id": "r", "points": points}));
        report(&testing::request(json!({"x": 1}), json!({"base_score": 40, "rules": [rule]})))
            .rule_score
            .get()
    };
    assert_eq!([-15, -50, 70].map(score), [25, 0, 100]);
}

#[test]
fn decay_follows_the_latest_message_that_made_the_rule_match() {
    let message = |sender, days_ago: i64, text| json!({"id": days_ago, "sender": sender, "sent_at": 1_790_755_200 - 86_400 * days_ago, "content": text});
    let messages = [
        message("lead", 20, "hp bao nhiêu"),
        message("lead", 30, "học phí, học thử, kiểm tra"),
        message("lead", 10, "trả góp"),
        message("agent", 2, "học phí"),
        message("lead", 1, "không cần học thử"),
        message("lead", 0, "ok"),
    ];
    let award = |condition: Value| {
        let decay = json!({"field": "activity.matched_message_at", "half_life_days": 10});
        let rule = merged(condition, json!({"id": "r", "points": 80, "decay": decay}));
        let request = testing::request(json!({"x": 1}), json!({"rules": [rule]}));
        let request =
            testing::with(request, "/snapshot/conversations", json!([{"id": 1, "messages": messages}]));
        let result = report(&request).breakdown.remove(0);
        (result.outcome, result.points)
    };
    let says = |text| json!({"field": "activity.lead_text", "operator": "mentions", "value": text});
    assert_eq!(award(says("học phí")), (Matched, 20));
    assert_eq!(award(says("kiểm tra")), (Matched, 10));
    assert_eq!(award(says("học thử")), (NotMatched, 0));
    assert_eq!(award(json!({"all": [says("học phí"), says("trả góp"), on_x("eq", 1)]})), (Matched, 40));
    assert_eq!(award(json!({"any": [says("học phí"), {"all": [says("ok"), on_x("eq", 2)]}]})), (Matched, 20));
    assert_eq!(award(json!({"any": [says("đặt cọc"), on_x("eq", 1)]})), (Unreadable, 0));
}
