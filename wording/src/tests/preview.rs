use super::*;

#[test]
fn every_condition_is_shown_and_a_misspelt_path_is_absent() {
    let exists = |path: &str| json!({"field": format!("lead_profile.{path}"), "operator": "exists"});
    let rule = json!({
        "id": "r", "points": 40, "group": "g", "decay": {"field": "lead_profile.at", "half_life_days": 2},
        "description": "Recent", "any": [exists("at"), {"all": [exists("phone"), exists("fone")]}],
    });
    let config = json!({"rules": [rule], "groups": [{"id": "g", "max_points": 15}], "base_score": 5});
    let mut request = example();
    merge(&mut request["scoring_config"], config);
    merge(&mut request["snapshot"]["lead_profile"], json!({"at": "2026-09-28", "phone": null}));
    let shown = |pointer: &str, path: &str, outcome: &str, absent: bool, found: &[&str]| {
        let mut detail = json!({
            "pointer": format!("/scoring_config/rules/0/{pointer}"), "outcome": outcome, "field_absent": absent, "expected": null,
            "found": found, "found_count": found.len(), "matched_message": null,
            "unreadable_code": null, "unreadable_reason": null,
        });
        merge(&mut detail, exists(path));
        detail
    };
    assert_eq!(
        previewed(&request, Language::default()).unwrap(),
        json!({
            "summary": [
                "20 points are given because at is filled in (Recent).",
                "The rules need fone, which the lead's profile does not have.",
            ],
            "rule_score": 20, "base_score": 5, "rule_weight": 1, "ai_weight": 0,
            "groups": [{"group_id": "g", "raw_points": 20, "points": 15}],
            "breakdown": [{
                "rule_id": "r", "outcome": "matched", "points": 20, "description": "Recent",
                "decay": {
                    "field": "lead_profile.at", "field_absent": false, "half_life_days": 2, "age_days": 2.0,
                    "unreadable_code": null, "unreadable_reason": null,
                },
                "conditions": [
                    shown("any/0", "at", "matched", false, &["2026-09-28"]),
                    shown("any/1/all/0", "phone", "not_matched", false, &[]),
                    shown("any/1/all/1", "fone", "not_matched", true, &[]),
                ],
            }],
        })
    );
}

#[test]
fn a_condition_on_the_chat_names_its_message() {
    for operator in ["mentions", "not_mentions", "contains"] {
        let request =
            with_rule(json!({"field": "activity.lead_text", "operator": operator, "value": ["đăng ký"]}));
        let condition = &previewed(&request, Language::default()).unwrap()["breakdown"][0]["conditions"][0];
        assert_eq!(condition["expected"], json!(["đăng ký"]));
        let content = &request["snapshot"]["conversations"][1]["messages"][2]["content"];
        let message = json!({"conversation_id": "c-2", "message_id": "m-8", "sent_at": "2026-09-29T11:09:00Z", "content": content});
        assert_eq!(condition["matched_message"], message);
    }
}

#[test]
fn what_was_found_is_bounded_and_in_the_order_sent() {
    let values: Vec<String> = (1..=9).rev().map(|digit| digit.to_string().repeat(500)).collect();
    let mut request = with_rule(json!({"field": "lead_profile.x", "operator": "eq", "value": true}));
    request["snapshot"]["lead_profile"]["x"] = values.into();
    let preview = previewed(&request, Language::default()).unwrap();
    let condition = &preview["breakdown"][0]["conditions"][0];
    assert_eq!(condition["found"], json!(["9", "8", "7", "6", "5"].map(|digit| digit.repeat(100) + "…")));
    assert_eq!(condition["found_count"], 9);
    assert!(condition["unreadable_reason"].as_str().unwrap().starts_with("It is not a yes or no."));
}

#[test]
fn it_is_checked_as_a_run_is() {
    let request = with_rule(json!({"field": "lead_profile.x", "operator": "like"}));
    assert_eq!(
        previewed(&request, Language::default()).unwrap_err(),
        ScoringRequest::parse(request.to_string().as_bytes()).unwrap_err()
    );
}
