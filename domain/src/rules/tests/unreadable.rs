use super::*;

fn cause(x: Value, rule: Value, config: Value) -> Option<UnreadableValue> {
    let rules = json!({"rules": [merged(rule, json!({"id": "r", "points": 1}))]});
    let request = testing::parse(&testing::request(json!({"x": x}), merged(rules, config))).unwrap();
    let config = &request.scoring_config;
    Lead::inspect(&request.snapshot, config, |lead| lead.why_unreadable(&config.rules()[0]))
}

#[test]
fn the_cause_is_the_value_that_decided_the_rule() {
    let failed_anyway = json!({"all": [on_x("eq", true), on_x("eq", "other")]});
    let found =
        cause(json!([1, "soon"]), json!({"any": [failed_anyway, on_x("gt", 5)]}), Value::Null).unwrap();
    assert_eq!((found.field.as_str(), found.value.as_str()), ("lead_profile.x", "soon"));
    assert_eq!(found.cause.code(), "not_a_number");
    assert!(cause(json!([9, "soon"]), on_x("gt", 5), Value::Null).is_none());

    let decay = json!({"decay": {"field": "lead_profile.x", "half_life_days": 1}});
    let found = cause(json!("05/09/2026"), merged(on_x("exists", Value::Null), decay), Value::Null).unwrap();
    assert_eq!(found.cause.code(), "ambiguous_date");
}
