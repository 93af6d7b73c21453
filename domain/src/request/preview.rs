//! A rule score with its working shown, for rule editors.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    request::{self, FieldError},
    rules::{self, Condition, GroupResult, Lead, Operator, Rule, RuleOutcome, RuleResult},
    values::{moment::Age, score::Score},
};

/// What the rules would make of a lead.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Preview {
    pub rule_score: Score,
    /// Every rule, in the request's order.
    pub breakdown: Vec<RulePreview>,
    /// Every group, in the request's order.
    pub groups: Vec<GroupResult>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RulePreview {
    #[serde(flatten)]
    pub result: RuleResult,
    /// Every simple condition of the rule, also those that did not decide it.
    pub conditions: Vec<ConditionPreview>,
    /// Null unless the rule decays.
    pub decay: Option<DecayPreview>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ConditionPreview {
    /// A JSON Pointer to the condition in the request.
    pub pointer: String,
    pub field: String,
    pub operator: Operator,
    pub outcome: RuleOutcome,
    /// True where the path leads nowhere, as a misspelt one does. A null or empty value is not absent.
    pub field_absent: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DecayPreview {
    pub field: String,
    pub field_absent: bool,
    /// Null where the field holds no readable time.
    pub age_days: Option<f64>,
}

/// `body` holds `snapshot` and `scoring_config`, which are checked as those of a run are.
pub fn preview(body: &[u8]) -> Result<Preview, Vec<FieldError>> {
    let (snapshot, config) = request::parse_preview(body)?;
    Ok(Lead::inspect(&snapshot, &config, |lead| {
        let report = rules::report(lead, &config);
        let breakdown = (config.rules().iter().zip(report.breakdown).enumerate())
            .map(|(position, (rule, result))| explain_rule(lead, position, rule, result));
        Preview { rule_score: report.rule_score, breakdown: breakdown.collect(), groups: report.groups }
    }))
}

fn explain_rule(lead: &Lead, position: usize, rule: &Rule, result: RuleResult) -> RulePreview {
    let decay = rule.decay.as_ref().map(|decay| DecayPreview {
        field: decay.field.as_str().to_owned(),
        field_absent: lead.lacks(&decay.field),
        age_days: lead.age_of(&decay.field).map(|age| age.ratio(Age::ONE_DAY)),
    });
    let conditions = explain(lead, &rule.condition, format!("/scoring_config/rules/{position}"));
    RulePreview { result, conditions, decay }
}

fn explain(lead: &Lead, condition: &Condition, pointer: String) -> Vec<ConditionPreview> {
    let (key, parts) = match condition {
        Condition::All(parts) => ("all", parts),
        Condition::Any(parts) => ("any", parts),
        Condition::Simple(comparison) => {
            return vec![ConditionPreview {
                pointer,
                field: comparison.field.as_str().to_owned(),
                operator: comparison.operator,
                outcome: lead.compare(comparison),
                field_absent: lead.lacks(&comparison.field),
            }];
        }
    };
    let explain_part = |(position, part)| explain(lead, part, format!("{pointer}/{key}/{position}"));
    parts.iter().enumerate().flat_map(explain_part).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing;

    fn previewed(request: &Value) -> Result<Preview, Vec<FieldError>> {
        let body = json!({"snapshot": request["snapshot"], "scoring_config": request["scoring_config"]});
        preview(body.to_string().as_bytes())
    }

    #[test]
    fn every_condition_is_shown_and_a_misspelt_path_is_absent() {
        let exists = |path: &str| json!({"field": format!("lead_profile.{path}"), "operator": "exists"});
        let rule = json!({
            "id": "r", "points": 40, "group": "g", "decay": {"field": "lead_profile.at", "half_life_days": 2},
            "any": [exists("at"), {"all": [exists("phone"), exists("fone")]}],
        });
        let config = json!({"rules": [rule], "groups": [{"id": "g", "max_points": 15}]});
        let request = testing::request(json!({"at": "2026-09-28", "phone": null}), config);
        let shown = |pointer: &str, path: &str, outcome: &str, absent: bool| {
            let at = json!({"pointer": format!("/scoring_config/rules/0/{pointer}"), "outcome": outcome, "field_absent": absent});
            testing::merged(exists(path), at)
        };
        assert_eq!(
            json!(previewed(&request).unwrap()),
            json!({
                "rule_score": 15,
                "groups": [{"group_id": "g", "raw_points": 20, "points": 15}],
                "breakdown": [{
                    "rule_id": "r", "outcome": "matched", "points": 20,
                    "decay": {"field": "lead_profile.at", "field_absent": false, "age_days": 2.0},
                    "conditions": [
                        shown("any/0", "at", "matched", false),
                        shown("any/1/all/0", "phone", "not_matched", false),
                        shown("any/1/all/1", "fone", "not_matched", true),
                    ],
                }],
            })
        );
    }

    #[test]
    fn it_is_checked_as_a_run_is() {
        let request = testing::with(testing::example(), "/scoring_config/rules/2/operator", "like");
        assert_eq!(previewed(&request).unwrap_err(), testing::parse(&request).unwrap_err());
    }
}
