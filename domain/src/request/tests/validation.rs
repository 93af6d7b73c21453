use super::*;

#[track_caller]
fn assert_refused(pointer: &str, values: Value) {
    for value in values.as_array().unwrap() {
        assert_eq!(faults(&with(example(), pointer, value.clone())), [pointer], "{value}");
    }
}

#[test]
fn each_field_is_refused_at_its_own_pointer() {
    let upper_case = "7B0C2F0E-5D1A-4C63-9A52-0C8F6F3B9E11";
    assert_refused("/request_id", json!([null, 1, upper_case, "7b0c2f0e5d1a4c639a520c8f6f3b9e11"]));
    assert_refused("/account_id", json!([null, 42, "", " \t", "a\0"]));
    assert_refused("/subject_ref", json!([null, "l-1001", "L-1001 "]));
    assert_refused("/ai_profile", json!(["light", "heavy", "Medium", 1]));
    assert_refused("/snapshot", json!([null, []]));
    assert_refused(
        "/snapshot/captured_at",
        json!([null, 1_790_755_200, "2026-09-30", "2026-09-30T08:00:00", "0000-01-01T00:00:00+07:00"]),
    );
    assert_refused("/snapshot/lead_profile", json!([null, "text"]));
    assert_refused("/snapshot/lead_profile/ems_lead_id", json!([null, 1001]));
    assert_refused("/snapshot/conversations/1/id", json!([null, "c-1", 1.5, "", "\0"]));
    assert_refused("/snapshot/conversations/0/channel", json!([1]));
    assert_refused("/snapshot/conversations/0/messages", json!([null, {}]));
    assert_refused("/snapshot/conversations/0/messages/1/id", json!(["m-1", true]));
    assert_refused(&format!("{MESSAGE}/sender"), json!([null, "customer", "Lead"]));
    assert_refused(&format!("{MESSAGE}/sent_at"), json!([null, "yesterday", 1e300, 1_790_668_800_000_u64]));
    assert_refused(&format!("{MESSAGE}/content"), json!([1, ["a"]]));
    assert_refused("/scoring_config/version", json!([null, "", 1.5, "\0"]));
    assert_refused("/scoring_config/rule_weight", json!([null, -0.1, 1.1, "60%", true, 1e300]));
    assert_refused("/scoring_config/timezone", json!(["Hanoi", "+07:00", 7]));
    assert_refused("/scoring_config/thousands_separator", json!([" ", ""]));
    assert_refused("/scoring_config/locale", json!(["vi-VN", "en", "", 1]));
    assert_refused("/scoring_config/local_times", json!(["true", 1]));
    assert_refused("/scoring_config/blank_values", json!(["N/A", {}]));
    assert_refused("/scoring_config/base_score", json!([-1, 101, 0.5, true]));
    assert_refused("/scoring_config/ai_reuse_days", json!([0, -1, 90.01, true]));
    assert_refused(&format!("{RULE}/separator"), json!(["", "\u{200b}", 1, [";"]]));
    assert_refused(&format!("{RULE}/field"), json!(["activity.matched_message_at"]));
    assert_refused("/scoring_config/rules", json!([null, {}]));
    assert_refused("/scoring_config/rules/1/id", json!([null, "has-phone"]));
    assert_refused(&format!("{RULE}/points"), json!([null, 1.5, "1.5", "five", 1e30]));
    assert_refused(
        &format!("{RULE}/field"),
        json!([null, "phone", "lead_profile", "lead_profile.", "activity.nope", "activity.lead_text.x"]),
    );
    assert_refused(&format!("{RULE}/operator"), json!([null, "equals", "EQ"]));
    assert_refused(&format!("{RULE}/whole_words"), json!(["true", 1]));
    assert_refused(&format!("{RULE}/group"), json!(["nope"]));
}

#[test]
fn an_unknown_field_is_refused_everywhere_but_in_the_profile() {
    let parents = [
        "",
        "/snapshot",
        "/snapshot/conversations/0",
        MESSAGE,
        "/scoring_config",
        RULE,
        "/scoring_config/rules/8/all/0",
    ];
    for parent in parents {
        assert_refused(&format!("{parent}/tenant_id"), json!(["1", null]));
    }
    assert_refused("/scoring_config/rules/8/all/0/points", json!([1]));
    assert_eq!(faults(&merged(example(), json!({"a/b~": 1}))), ["/a~1b~0"]);
}

#[test]
fn a_value_must_suit_its_operator() {
    for (operator, values) in [
        ("eq", json!([null, "", " ", ["a"], [1], {}])),
        ("not_in", json!([null, "a", 1, [], ["a", 1], [1, "a"], ["a", ""], [true], [["a"]]])),
        ("contains", json!([null, 1, "", [], ["a", " "], [1]])),
        ("gt", json!([null, "500.000", "5tr", "1e3", true, "03/09/2026", [1], ["2026-09-30"]])),
        (
            "between",
            json!([1, [1], [1, 2, 3], [2, 1], [1, "2026-09-30"], ["2026-09-30", "2026-09-29T23:00:00Z"]]),
        ),
        ("within_days", json!([null, -0.5, "-7", "a week"])),
        ("older_than_days", json!([-1])),
        ("within_next_days", json!([null, -1, [1]])),
        ("mentions", json!([null, 1, "", "\u{200b}", "\"", [], ["a", 1]])),
        ("exists", json!([true, "", []])),
    ] {
        for value in values.as_array().unwrap() {
            let body =
                with_condition(json!({"field": "lead_profile.x", "operator": operator, "value": value}));
            assert_eq!(faults(&body), [format!("{RULE}/value")], "{operator} {value}");
        }
    }
}

#[test]
fn a_rule_has_exactly_one_condition() {
    let simple = || json!({"field": "lead_profile.x", "operator": "exists"});
    for condition in [
        json!({}),
        json!({"all": [simple()], "any": [simple()]}),
        merged(simple(), json!({"any": [simple()]})),
    ] {
        assert_eq!(faults(&with_condition(condition)), [RULE]);
    }
    assert_eq!(faults(&with_condition(json!({"any": []}))), [format!("{RULE}/any")]);
}

#[test]
fn groups_and_decay_are_checked() {
    let groups = json!([{"id": 7, "min_points": 1}, {"id": "7", "max_points": -1, "cap": 1}]);
    let expected =
        ["0/min_points", "1/cap", "1/id", "1/max_points"].map(|it| format!("/scoring_config/groups/{it}"));
    assert_eq!(faults(&with(example(), "/scoring_config/groups", groups)), expected);

    let decay = json!({"field": "activity.message_count", "half_life_days": 0});
    let expected = ["field", "half_life_days"].map(|it| format!("{RULE}/decay/{it}"));
    assert_eq!(faults(&with(example(), &format!("{RULE}/decay"), decay)), expected);
}

#[test]
fn weights_are_rounded_to_six_decimals_and_sum_to_one() {
    let weights = |rule: Value, ai: Value| {
        let body = testing::request(Value::Null, json!({"rule_weight": rule, "ai_weight": ai}));
        parse(&body).ok().map(|request| request.scoring_config.weights.wants_ai())
    };
    assert_eq!(weights(json!("0.7"), json!(0.300_000_000_000_000_04)), Some(true));
    assert_eq!(weights(json!(0.333_333), json!(0.666_666)), Some(true));
    assert_eq!(weights(json!(1), json!(0.000_001)), Some(true));
    assert_eq!(weights(json!(1), json!(0.000_000_4)), Some(false));
    assert_eq!(weights(json!(1), json!(0.000_002)), None);
    assert_eq!(weights(json!(0.333_332), json!(0.666_666)), None);
}

#[test]
fn what_rails_sends_is_taken() {
    let body = with(example(), "/scoring_config/version", 7);
    let body = with(body, "/snapshot/conversations/1/messages/0/id", "m-1");
    let request = parse(&with(body, &format!("{MESSAGE}/content"), "a\0b")).unwrap();
    assert_eq!(request.scoring_config.version.as_str(), "7");
    assert_eq!(request.snapshot.conversations[0].messages[0].content.as_deref(), Some("a\0b"));
}

#[test]
fn broken_json_is_one_fault_that_quotes_nothing() {
    let deep = "[".repeat(100_000);
    for (body, cause) in [
        (&b""[..], "EOF"),
        (b"{\"secret\": tru}", "line 1 column"),
        (b"{\"secret\": \"\xff\"}", "UTF-8"),
        (br#"{"secret": "\ud800"}"#, "escape"),
        (br#"{"a": {"secret": 1, "secr\u0065t": 1}}"#, "twice"),
        (br#"{"secret": 1e999}"#, "out of range"),
        (br#"{"secret": 1e-99999999999}"#, "out of range"),
        (b"{} secret", "trailing"),
        (deep.as_bytes(), "recursion"),
    ] {
        let [error] = &ScoringRequest::parse(body).unwrap_err()[..] else { panic!("{cause}") };
        assert!(error.detail.contains(cause) && !error.detail.contains("secret"), "{error:?}");
    }
}

#[test]
fn half_a_character_is_pointed_at_its_field() {
    let pointer = "/snapshot/conversations/1/messages/2/content";
    let body = with(example(), pointer, "ok HERE").to_string();
    let (before, after) = body.split_once("HERE").unwrap();
    for half in [
        &br"\ud83d"[..],
        br"\ud83d a",
        br"\ude00",
        br"\ud83d\ud83d",
        br"\ud83d\n",
        b"\xf0\x9f",
        b"\xed\xa0\xbd",
    ] {
        let errors =
            ScoringRequest::parse(&[before.as_bytes(), half, after.as_bytes()].concat()).unwrap_err();
        assert_eq!(errors[0].pointer, pointer, "{errors:?}");
    }
}

#[test]
fn a_time_in_milliseconds_is_told_so() {
    let errors = parse(&with(example(), &format!("{MESSAGE}/sent_at"), 1_790_668_800_000_u64)).unwrap_err();
    assert!(errors[0].detail.contains("milliseconds"), "{errors:?}");
}

#[test]
fn decay_by_the_matched_message_needs_a_condition_that_a_message_can_match() {
    let decay = json!({"field": "activity.matched_message_at", "half_life_days": 7});
    let faults_of = |field, operator| {
        faults(&with_condition(json!({"field": field, "operator": operator, "value": "a", "decay": decay})))
    };
    assert!(faults_of("activity.lead_text", "contains").is_empty());
    assert_eq!(faults_of("activity.lead_text", "not_mentions"), [format!("{RULE}/decay/field")]);
    assert_eq!(faults_of("lead_profile.x", "mentions"), [format!("{RULE}/decay/field")]);
}

/// The pointer of every value in `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(object) => object.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    };
    let below = |(key, child): (String, &Value)| {
        pointers(child).into_iter().chain([String::new()]).map(move |rest| format!("/{key}{rest}"))
    };
    children.into_iter().flat_map(below).collect()
}

#[test]
fn any_value_anywhere_is_taken_or_refused_with_a_reason_that_does_not_repeat_it() {
    for pointer in pointers(&example()) {
        for value in [json!("s3cret"), json!(["s3cret"]), json!(-987_654), Value::Null] {
            let outcome = parse(&with(example(), &pointer, value));
            let told = format!("{outcome:?}");
            assert!(
                told != "Err([])" && !told.contains("s3cret") && !told.contains("987"),
                "{pointer}: {told}"
            );
        }
    }
}

#[test]
fn unsupported_profiles_are_refused_by_name() {
    assert!(parse(&with(example(), "/ai_profile", "heavy")).unwrap_err()[0].detail.contains("heavy"));
}

#[test]
fn the_idempotency_key_is_the_request_id_in_any_usual_spelling() {
    let request = parse(&example()).unwrap();
    let accepts = |key: &str| request.check_idempotency_key(Some(key.as_bytes())).is_ok();
    let id = request.request_id.to_string();
    for key in
        [id.clone(), id.to_uppercase(), format!(" \"{id}\" "), format!("{{{id}}}"), id.replace('-', "")]
    {
        assert!(accepts(&key), "{key}");
    }
    for key in [String::new(), "\"".into(), id.replace('7', "8"), format!("\"{id}")] {
        assert!(!accepts(&key), "{key}");
    }
    assert!(request.check_idempotency_key(None).is_err());
}

#[test]
fn only_descriptions_with_text_are_passed_on() {
    let request = parse(&with(example(), &format!("{RULE}/description"), " ")).unwrap();
    assert_eq!(request.scoring_config.descriptions().count(), 2);
}

#[test]
fn stated_activity_must_be_possible() {
    for (key, activity) in [
        ("message_count", json!({"message_count": -1})),
        ("channels", json!({"channels": ["zalo"]})),
        ("last_lead_message_at", json!({"last_lead_message_at": "2026-10-01T00:00:00Z"})),
        ("first_lead_message_at", json!({"first_lead_message_at": 2_000, "last_lead_message_at": 1_000})),
    ] {
        let body = with(example(), "/snapshot/activity", activity);
        assert_eq!(faults(&body), [format!("/snapshot/activity/{key}")]);
    }
}

/// Rule editors branch on these names, so they never change.
#[test]
fn each_fault_has_its_code() {
    let rule = |key: &str| format!("{RULE}/{key}");
    for (pointer, value, code) in [
        (rule("points"), json!(null), "missing"),
        (rule("points"), json!(101), "invalid_number"),
        (rule("colour"), json!(null), "unknown_field"),
        (rule("id"), json!("has-email"), "duplicate_id"),
        (rule("id"), json!(""), "invalid_id"),
        (rule("field"), json!("phone"), "unknown_rule_field"),
        (rule("operator"), json!("like"), "unknown_operator"),
        (rule("value"), json!(1), "invalid_operand"),
        (rule("all"), json!([]), "invalid_condition"),
        (rule("group"), json!("g"), "unknown_group"),
        (rule("description"), json!("x".repeat(100)), "limit_exceeded"),
        (rule("description"), json!(1), "expected_text"),
        (rule("whole_words"), json!(1), "expected_boolean"),
        (rule("decay"), json!(1), "expected_object"),
        (
            rule("decay"),
            json!({"field": "activity.matched_message_at", "half_life_days": 1}),
            "invalid_decay",
        ),
        ("/scoring_config/rules".into(), json!(1), "expected_list"),
        ("/scoring_config/ai_weight".into(), json!(0.5), "weights_do_not_sum"),
        ("/scoring_config/locale".into(), json!("xx"), "unknown_choice"),
        ("/subject_ref".into(), json!("other"), "id_mismatch"),
        (format!("{MESSAGE}/sent_at"), json!("soon"), "invalid_time"),
        (format!("{MESSAGE}/sent_at"), json!(0), "time_out_of_range"),
    ] {
        assert_eq!(json!(parse(&with(example(), &pointer, value)).unwrap_err()[0].code), code, "{pointer}");
    }
    for (body, code) in [(&b"{"[..], "invalid_json"), (b"\"\xff\"", "invalid_encoding")] {
        assert_eq!(json!(ScoringRequest::parse(body).unwrap_err()[0].code), code);
    }
}
