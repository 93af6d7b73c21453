use super::*;

fn cause(x: Value, rule: Value, config: Value) -> Option<UnreadableValue> {
    let rules = json!({"rules": [merged(rule, json!({"id": "r", "points": 1}))]});
    let request = testing::parse(&testing::request(json!({"x": x}), merged(rules, config))).unwrap();
    let config = &request.scoring_config;
    Lead::inspect(&request.snapshot, config, |lead| lead.why_unreadable(&config.rules()[0]))
}

#[test]
fn the_reason_names_the_cause_and_the_option_that_would_read_the_value() {
    let (number, time) = (|| on_x("gte", 99), || on_x("within_days", 1));
    for (x, rule, code, advice) in [
        (
            json!("12,500"),
            number(),
            "ambiguous_number",
            r#"thousands_separator "." would read it as 12.5; locale "en-US" or"#,
        ),
        (
            json!("03/04/2026"),
            time(),
            "ambiguous_date",
            r#"locale "vi" or locale "en-GB" would read it as 2026-04-03."#,
        ),
        (json!("03/04/2026"), on_x("eq", "2026-04-03"), "ambiguous_date", "locale"),
        (json!("7;16"), number(), "not_a_number", r#"separator ";" would"#),
        (json!("later"), on_x("eq", true), "not_a_boolean", "blank_values"),
        (json!("5-10 triệu"), number(), "range", "a range"),
        (json!("31/02/2026"), time(), "no_such_day", "does not exist"),
        (json!(12), time(), "not_a_time", "not a date"),
        (json!("#REF!"), on_x("exists", Value::Null), "spreadsheet_error", "error"),
        (json!({"a": 1}), on_x("mentions", "a"), "object", "keys"),
    ] {
        let found = cause(x, rule, Value::Null).unwrap();
        assert!(found.cause.code() == code && found.reason.contains(advice), "{}", found.reason);
    }
    let in_vi = |x: &str, rule| cause(json!(x), rule, json!({"locale": "vi"})).unwrap().cause.code();
    assert_eq!([in_vi("$5", number()), in_vi("09/25/2026", time())], ["other_currency", "other_date_order"]);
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
    let found = cause(json!("05/09/2026"), merged(on_x("exists", Value::Null), decay), Value::Null).unwrap();
    assert!(found.reason.contains("locale"));
}
