use super::*;

fn cause(x: Value, rule: Value, config: Value) -> Option<UnreadableValue> {
    let rules = json!({"rules": [merged(rule, json!({"id": "r", "points": 1}))]});
    let request = testing::parse(&testing::request(json!({"x": x}), merged(rules, config))).unwrap();
    let config = &request.scoring_config;
    Lead::inspect(&request.snapshot, config, |lead| lead.why_unreadable(&config.rules()[0]))
}

#[test]
fn the_reason_names_the_option_that_would_read_the_value() {
    let (number, time) = (|| on_x("gte", 99), || on_x("within_days", 1));
    for (x, rule, expected) in [
        (
            json!("5tr"),
            number(),
            r#"It is not a number. In scoring_config, locale "vi" would read it as 5000000."#,
        ),
        (json!("1.500.000"), number(), r#"locale "vi" or thousands_separator "." would"#),
        (json!("25/09/2026"), time(), r#"locale "vi" or locale "en-GB" would read it as 2026-09-25."#),
        (json!("Rồi"), on_x("eq", true), r#"locale "vi" would"#),
        (json!("7;16"), number(), r#"separator ";" would"#),
        (json!("N/A"), number(), "blank_values"),
        (json!("5-10 triệu"), number(), "No option reads a range"),
        (json!("03/04/26"), time(), "two-digit year"),
        (json!(1_790_668_800_000_u64), time(), "milliseconds"),
        (json!({"a": 1}), on_x("mentions", "a"), "object"),
    ] {
        let reason = cause(x, rule, Value::Null).unwrap().reason;
        assert!(reason.contains(expected), "{reason}");
    }
    let reason = cause(json!("500,000"), number(), json!({"locale": "vi"})).unwrap().reason;
    assert!(reason.contains(r#"thousands_separator "," would read it as 500000"#), "{reason}");
}

#[test]
fn the_cause_is_the_value_that_decided_the_rule() {
    let failed_anyway = json!({"all": [on_x("eq", true), on_x("eq", "other")]});
    let found =
        cause(json!([1, "soon"]), json!({"any": [failed_anyway, on_x("gt", 5)]}), Value::Null).unwrap();
    assert_eq!((found.field.as_str(), found.value.as_str()), ("lead_profile.x", "soon"));
    assert!(found.reason.contains("a number"));
    assert!(cause(json!([9, "soon"]), on_x("gt", 5), Value::Null).is_none());

    let decay = json!({"decay": {"field": "lead_profile.x", "half_life_days": 1}});
    let found = cause(json!("25/09/2026"), merged(on_x("exists", Value::Null), decay), Value::Null).unwrap();
    assert!(found.reason.contains("locale"));
}
