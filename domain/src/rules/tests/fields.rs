use super::*;

fn holds(profile: Value, path: &str, value: i32) -> bool {
    let condition = json!({"field": format!("lead_profile.{path}"), "operator": "eq", "value": value});
    outcome(profile, condition, Value::Null) == Matched
}

#[test]
fn a_path_goes_through_objects_and_every_element_of_a_list() {
    let profile = || json!({"kids": [{"age": 7}, {}, [{"age": 16}], "none"], "Lead Source": {"id": 1}});
    assert!(holds(profile(), "kids.age", 7) && holds(profile(), "kids.age", 16));
    assert!(holds(profile(), "Lead Source.id", 1));
    assert!(!holds(profile(), "kids.0.age", 7));
}

#[test]
fn the_longest_key_that_is_present_wins() {
    let profile = || json!({"a": {"b": {"c": 1, "d": 1}, "e": 1}, "a.b": {"c": 2}});
    assert!(holds(profile(), "a.b.c", 2) && !holds(profile(), "a.b.c", 1));
    assert!(!holds(profile(), "a.b.d", 1));
    assert!(holds(profile(), "a.e", 1));
    let in_each_element = || json!({"l": [{"a.b": 1, "a": {"b": 2}}, {"a": {"b": 3}}]});
    assert_eq!([1, 2, 3].map(|value| holds(in_each_element(), "l.a.b", value)), [true, false, true]);
}

#[test]
fn a_key_is_matched_as_a_header_is_and_an_exact_one_comes_first() {
    let profile = || json!({"lead_source": {"ID": 1}, "Kids": [{"AGE": 7}, {"age ": 16}], "số_buổi": 3, "n": 1, "N": 2});
    for (path, value) in
        [("Lead Source.id", 1), ("kids.Age", 7), ("kids.Age", 16), ("Số buổi", 3), ("n", 1), ("N", 2)]
    {
        assert!(holds(profile(), path, value), "{path}");
    }
    assert!(!holds(profile(), "n", 2) && !holds(profile(), "So buoi", 3));
}

#[test]
fn keys_that_are_spelled_alike_must_agree() {
    let of = |profile| {
        outcome(
            profile,
            json!({"field": "lead_profile.Trial Class", "operator": "neq", "value": 2}),
            Value::Null,
        )
    };
    assert_eq!(of(json!({"trial_class": 1, "trialClass": 2})), Unreadable);
    assert_eq!(of(json!({"trial_class": 2, "trialClass": 2, "TRIAL CLASS": null})), NotMatched);
    assert_eq!(of(json!({"trial_class": 2, "Trial Class": null})), Matched);
}

#[test]
fn fields_that_are_spelled_alike_keep_their_own_separators() {
    let has = |path: &str, separator: &str, value: &str| json!({"field": format!("lead_profile.{path}"), "operator": "eq", "separator": separator, "value": value});
    let all = json!({"all": [has("Tags", ";", "a"), has("TAGS", "|", "c"), has("tags", "|", "a;b")]});
    assert_eq!(outcome(json!({"tags": "a;b|c"}), all, Value::Null), Matched);
}

fn activity(request: Value, name: &str, operator: &str, value: impl Into<Value>) -> RuleOutcome {
    let field = format!("activity.{name}");
    let rules =
        json!([{"id": "r", "points": 1, "field": field, "operator": operator, "value": value.into()}]);
    report(&testing::with(request, "/scoring_config/rules", rules)).breakdown[0].outcome
}

#[test]
fn activity_describes_the_messages_in_any_order() {
    let mut reversed = testing::example();
    reversed["snapshot"]["conversations"].as_array_mut().unwrap().reverse();
    let at = |time: &str| json!([time, time]);
    for (name, operator, value, expected) in [
        ("conversation_count", "eq", json!(2), Matched),
        ("message_count", "eq", json!(10), Matched),
        ("lead_message_count", "eq", json!(6), Matched),
        ("agent_message_count", "eq", json!(3), Matched),
        ("first_lead_message_at", "between", at("2026-09-26T02:10:00Z"), Matched),
        ("last_lead_message_at", "between", at("2026-09-29T11:12:00Z"), Matched),
        ("channels", "eq", json!("Zalo"), Matched),
        ("lead_text", "contains", json!("đăng ký"), Matched),
        ("lead_text", "contains", json!("khai giảng"), NotMatched),
    ] {
        assert_eq!(activity(reversed.clone(), name, operator, value), expected, "{name}");
    }
}

#[test]
fn without_messages_counts_are_zero_and_the_rest_is_blank() {
    let silent = || testing::request(Value::Null, Value::Null);
    assert_eq!(activity(silent(), "message_count", "eq", 0), Matched);
    for name in ["first_lead_message_at", "last_lead_message_at", "channels", "lead_text"] {
        assert_eq!(activity(silent(), name, "not_exists", Value::Null), Matched, "{name}");
    }
}

#[test]
fn stated_activity_stands_in_for_the_conversations_own_figure_by_figure() {
    let stated = json!({"lead_message_count": 212, "first_lead_message_at": "2024-03-01T00:00:00+07:00"});
    let rules = [
        ("lead_message_count", "eq", json!(212)),
        ("first_lead_message_at", "older_than_days", json!(900)),
        ("message_count", "eq", json!(10)),
        ("last_lead_message_at", "within_days", json!(1)),
    ]
    .map(|(name, operator, value)| {
        json!({"id": name, "points": 10, "field": format!("activity.{name}"), "operator": operator, "value": value})
    });
    let request = testing::with(testing::example(), "/scoring_config/rules", rules);

    assert_eq!(report(&request).rule_score.get(), 20);
    assert_eq!(report(&testing::with(request, "/snapshot/activity", stated)).rule_score.get(), 40);
}
