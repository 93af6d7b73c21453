use super::*;

fn on_x(operator: &str, value: impl Into<Value>) -> Value {
    json!({"field": "lead_profile.x", "operator": operator, "value": value.into()})
}

/// Returns the preview of one condition on a field that holds `x`.
fn previewed_on(x: &Value, condition: &Value, options: Value, language: Language) -> Value {
    let mut request = with_rule(condition.clone());
    request["snapshot"]["lead_profile"]["x"] = x.clone();
    merge(&mut request["scoring_config"], options);
    previewed(&request, language).unwrap()["breakdown"][0]["conditions"][0].take()
}

#[test]
fn the_reason_names_the_cause_and_the_option_that_would_read_the_value() {
    let (number, time) = (|| on_x("gte", 99), || on_x("within_days", 1));
    for (x, rule, code, advice) in [
        (
            json!("12,500"),
            number(),
            "ambiguous_number",
            r#"thousands_separator "." would read it as 12.5; locale "en-US", locale "en-GB" or"#,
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
        let [english, vietnamese] = in_both(|language| previewed_on(&x, &rule, Value::Null, language));
        let reason = english["unreadable_reason"].as_str().unwrap();
        assert!(english["unreadable_code"] == code && reason.contains(advice), "{reason}");
        assert_eq!(vietnamese["unreadable_code"], code);
        assert!(!vietnamese["unreadable_reason"].as_str().unwrap().is_ascii());
    }
    let in_vi = |x: &str, rule| {
        previewed_on(&json!(x), &rule, json!({"locale": "vi"}), Language::default())["unreadable_code"].take()
    };
    assert_eq!([in_vi("$5", number()), in_vi("09/25/2026", time())], ["other_currency", "other_date_order"]);
}
