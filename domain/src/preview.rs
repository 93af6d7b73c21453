//! A rule score with its working shown, for rule editors.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    moment::Age,
    problem::FieldError,
    request::{self, Rule},
    result::{GroupResult, RuleOutcome, RuleResult},
    rules::{self, Condition, Lead, Operator},
    score::Score,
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
