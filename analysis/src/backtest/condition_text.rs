//! A condition in words, for a rule that has no description.

use domain::{
    rules::{Comparison, Condition, Operator},
    values::json::Json,
};

pub fn describe(condition: &Condition) -> String {
    let (parts, conjunction) = match condition {
        Condition::Simple(comparison) => return describe_comparison(comparison),
        Condition::All(parts) => (parts, " and "),
        Condition::Any(parts) => (parts, " or "),
    };
    let part = |part: &Condition| match part {
        Condition::Simple(_) => describe(part),
        _ => format!("({})", describe(part)),
    };
    parts.iter().map(part).collect::<Vec<_>>().join(conjunction)
}

fn describe_comparison(comparison: &Comparison) -> String {
    let field = comparison.field.profile_path().unwrap_or(comparison.field.as_str());
    let operator = match comparison.operator {
        Operator::Eq | Operator::In => "is".into(),
        Operator::Neq | Operator::NotIn => "is not".into(),
        Operator::Gt => ">".into(),
        Operator::Gte => "≥".into(),
        Operator::Lt => "<".into(),
        Operator::Lte => "≤".into(),
        Operator::Exists => return format!("{field} is filled in"),
        Operator::NotExists => return format!("{field} is blank"),
        other => as_json(&other).replace('"', "").replace('_', " "),
    };
    let value = match &comparison.value {
        Json::List(items) => {
            let conjunction = if comparison.operator == Operator::Between { " and " } else { " or " };
            items.iter().map(as_json).collect::<Vec<_>>().join(conjunction)
        }
        value => as_json(value),
    };
    format!("{field} {operator} {value}")
}

fn as_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
