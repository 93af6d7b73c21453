mod chats;
mod conditions;
mod fields;
mod options;
mod properties;
mod refresh;
mod scores;
mod unreadable;

use serde_json::{Value, json};

use super::*;
use crate::{
    rules::RuleOutcome::{self, Matched, NotMatched, Unreadable},
    testing::{self, merged},
};

fn report(request: &Value) -> RuleReport {
    let request = testing::parse(request).unwrap();
    evaluate(&request.snapshot, &request.scoring_config)
}

fn outcome(profile: Value, condition: Value, config: Value) -> RuleOutcome {
    let rule = merged(json!({"id": "r", "points": 1}), condition);
    report(&testing::request(profile, merged(json!({"rules": [rule]}), config))).breakdown[0].outcome
}

fn on_x(operator: &str, value: impl Into<Value>) -> Value {
    json!({"field": "lead_profile.x", "operator": operator, "value": value.into()})
}

/// The outcome of a condition on a field that holds `x`.
fn test(x: impl Into<Value>, operator: &str, value: impl Into<Value>) -> RuleOutcome {
    outcome(json!({"x": x.into()}), on_x(operator, value), Value::Null)
}
