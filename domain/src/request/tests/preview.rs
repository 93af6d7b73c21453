use super::*;
use crate::{request::preview::preview, rules};

fn previewed(request: &Value) -> Result<Value, Vec<FieldError>> {
    let body = json!({"snapshot": request["snapshot"], "scoring_config": request["scoring_config"]});
    preview(body.to_string().as_bytes()).map(|preview| json!(preview))
}

#[test]
fn every_condition_is_shown_and_a_misspelt_path_is_absent() {
    let exists = |path: &str| json!({"field": format!("lead_profile.{path}"), "operator": "exists"});
    let rule = json!({
        "id": "r", "points": 40, "group": "g", "decay": {"field": "lead_profile.at", "half_life_days": 2},
        "description": "Recent", "any": [exists("at"), {"all": [exists("phone"), exists("fone")]}],
    });
    let config = json!({"rules": [rule], "groups": [{"id": "g", "max_points": 15}], "base_score": 5});
    let request = testing::request(json!({"at": "2026-09-28", "phone": null}), config);
    let shown = |pointer: &str, path: &str, outcome: &str, absent: bool, found: &[&str]| {
        let detail = json!({
            "pointer": format!("{RULE}/{pointer}"), "outcome": outcome, "field_absent": absent, "expected": null,
            "found": found, "found_count": found.len(), "matched_message": null, "unreadable_reason": null,
        });
        merged(exists(path), detail)
    };
    assert_eq!(
        previewed(&request).unwrap(),
        json!({
            "rule_score": 20, "base_score": 5, "rule_weight": 1, "ai_weight": 0,
            "groups": [{"group_id": "g", "raw_points": 20, "points": 15}],
            "breakdown": [{
                "rule_id": "r", "outcome": "matched", "points": 20, "description": "Recent",
                "decay": {
                    "field": "lead_profile.at", "field_absent": false, "half_life_days": 2, "age_days": 2.0,
                    "unreadable_reason": null,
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
        let request = with_condition(
            json!({"field": "activity.lead_text", "operator": operator, "value": ["đăng ký"]}),
        );
        let condition = &previewed(&request).unwrap()["breakdown"][0]["conditions"][0];
        assert_eq!(condition["expected"], json!(["đăng ký"]));
        let content = &request["snapshot"]["conversations"][1]["messages"][2]["content"];
        let message = json!({"conversation_id": "c-2", "message_id": "m-8", "sent_at": "2026-09-29T11:09:00Z", "content": content});
        assert_eq!(condition["matched_message"], message);
    }
}

#[test]
fn what_was_found_is_bounded_and_in_the_order_sent() {
    let values: Vec<String> = (1..=9).rev().map(|digit| digit.to_string().repeat(500)).collect();
    let request = with_condition(json!({"field": "lead_profile.x", "operator": "eq", "value": true}));
    let preview = previewed(&with(request, "/snapshot/lead_profile/x", values)).unwrap();
    let condition = &preview["breakdown"][0]["conditions"][0];
    assert_eq!(condition["found"], json!(["9", "8", "7", "6", "5"].map(|digit| digit.repeat(100) + "…")));
    assert_eq!(condition["found_count"], 9);
    assert!(condition["unreadable_reason"].as_str().unwrap().starts_with("It is not a yes or no."));
}

#[test]
fn it_reproduces_only_the_same_breakdown() {
    let ScoringRequest { snapshot, scoring_config, .. } = parse(&example()).unwrap();
    let (preview, mut stored) = (
        crate::request::preview::explain(&snapshot, &scoring_config),
        rules::evaluate(&snapshot, &scoring_config),
    );
    assert!(preview.reproduces(stored.rule_score, &stored.breakdown, &stored.groups));
    stored.breakdown[1].outcome = rules::RuleOutcome::Unreadable;
    assert!(!preview.reproduces(stored.rule_score, &stored.breakdown, &stored.groups));
}

#[test]
fn it_is_checked_as_a_run_is() {
    let request = with(example(), "/scoring_config/rules/2/operator", "like");
    assert_eq!(previewed(&request).unwrap_err(), parse(&request).unwrap_err());
}
