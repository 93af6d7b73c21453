//! Reading a condition, and checking its value against its operator.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use chrono_tz::Tz;
use strum::VariantNames;

use super::{MAX_CONDITION_DEPTH, input::Input};
use crate::{
    rules::{Activity, Comparison, Condition, Field, Operator, Pattern, Test, TextOptions},
    values::{
        decimal::Decimal,
        json::Json,
        moment::{Age, Moment},
        text,
    },
};

const SIMPLE_FIELDS: [&str; 5] = ["field", "operator", "value", "ignore_accents", "whole_words"];

/// `input` is an object inside `depth` levels of `all` and `any`.
pub fn read_condition(input: &Input, depth: usize, zone: Tz) -> Option<Condition> {
    let (all, any) = (input.field("all"), input.field("any"));
    let is_simple = || SIMPLE_FIELDS.iter().any(|key| !input.field(key).is_absent());
    match (is_simple(), !all.is_absent(), !any.is_absent()) {
        (true, false, false) => read_comparison(input, zone).map(|it| Condition::Simple(Box::new(it))),
        (false, true, false) => read_parts(&all, depth + 1, zone).map(Condition::All),
        (false, false, true) => read_parts(&any, depth + 1, zone).map(Condition::Any),
        _ => input.refuse("expected exactly one condition: field with operator, or all, or any"),
    }
}

fn read_parts(input: &Input, depth: usize, zone: Tz) -> Option<Vec<Condition>> {
    if depth > MAX_CONDITION_DEPTH {
        return input.refuse(format_args!("expected at most {MAX_CONDITION_DEPTH} levels of all and any"));
    }
    if input.count() == 0 {
        return input.refuse("expected a list of at least one condition");
    }
    input.list(|part| {
        part.object(&["field", "operator", "value", "ignore_accents", "whole_words", "all", "any"])?;
        read_condition(part, depth, zone)
    })
}

fn read_comparison(input: &Input, zone: Tz) -> Option<Comparison> {
    let field = read_field(&input.field("field"));
    let operator = read_operator(&input.field("operator"));
    let (ignore_accents, whole_words) =
        input.field("ignore_accents").flag().zip(input.field("whole_words").flag())?;
    let (operator, options) = (operator?, TextOptions { ignore_accents, whole_words });
    let value = input.field("value");
    let test = value.require(test_for(operator, value.json, options, zone), expected_value(operator))?;
    Some(Comparison { field: field?, operator, value: value.json.clone(), options, test })
}

pub fn read_field(input: &Input) -> Option<Field> {
    input.as_text().and_then(Field::parse).or_else(|| {
        let activities = Activity::VARIANTS.join(", ");
        input.refuse(format_args!("expected lead_profile.<path>, or activity. and one of {activities}"))
    })
}

fn read_operator(input: &Input) -> Option<Operator> {
    let operator = input.as_text().and_then(|name| name.parse().ok());
    operator.or_else(|| input.refuse(format_args!("expected one of {}", Operator::VARIANTS.join(", "))))
}

fn expected_value(operator: Operator) -> &'static str {
    use Operator::*;
    match operator {
        Eq | Neq => "expected non-blank text, a number or a boolean",
        In | NotIn => "expected a non-empty list, all non-blank text or all numbers",
        Contains | NotContains | StartsWith | EndsWith => {
            "expected non-blank text, or a non-empty list of it"
        }
        Gt | Gte | Lt | Lte => "expected a number, or a date or time as text, such as \"2026-09-30\"",
        Between => "expected [low, high] with low ≤ high: two numbers, or two dates or times as text",
        WithinDays | OlderThanDays => "expected a number of days, 0 or more",
        Exists | NotExists => "expected no value with this operator",
    }
}

/// What the operator's positive twin asks of a field, if `value` suits it.
fn test_for(operator: Operator, value: &Json, options: TextOptions, zone: Tz) -> Option<Test> {
    use Operator::*;
    let listed = if let Json::List(items) = value { items } else { std::slice::from_ref(value) };
    let first = listed.first()?;
    match (operator, value) {
        (Exists | NotExists, Json::Null) => Some(Test::Exists),
        (Eq | Neq, Json::Bool(wanted)) => Some(Test::Boolean(*wanted)),
        (Eq | Neq, Json::Number(_)) | (In | NotIn, Json::List(_)) if matches!(first, Json::Number(_)) => {
            listed.iter().map(number).collect::<Option<_>>().map(Test::NumberIn)
        }
        (Eq | Neq, Json::Text(_))
        | (In | NotIn, Json::List(_))
        | (Contains | NotContains | StartsWith | EndsWith, _) => {
            let texts = listed.iter().map(wording).collect::<Option<Vec<_>>>()?;
            Some(Test::Text(Pattern::new(operator, &texts, options)))
        }
        (Gt | Gte | Lt | Lte, Json::Number(limit)) => {
            Some(Test::NumberWithin(beyond(operator, limit.clone())))
        }
        (Gt | Gte | Lt | Lte, _) => Some(Test::TimeWithin(beyond(operator, moment(value)?))),
        (Between, Json::List(ends)) => match ends.as_slice() {
            [Json::Number(low), Json::Number(high)] if low <= high => {
                Some(Test::NumberWithin((Included(low.clone()), Included(high.clone()))))
            }
            [low, high] => {
                let (low, high) = (moment(low)?, moment(high)?);
                low.cmp_in(high, zone).is_le().then_some(Test::TimeWithin((Included(low), Included(high))))
            }
            _ => None,
        },
        (WithinDays, Json::Number(days)) if days.signum() >= 0 => {
            Some(Test::AgeWithin((Included(Age::ZERO), Included(Age::from_days(days)))))
        }
        (OlderThanDays, Json::Number(days)) if days.signum() >= 0 => {
            Some(Test::AgeWithin((Excluded(Age::from_days(days)), Unbounded)))
        }
        _ => None,
    }
}

fn beyond<T>(operator: Operator, limit: T) -> (Bound<T>, Bound<T>) {
    match operator {
        Operator::Gt => (Excluded(limit), Unbounded),
        Operator::Gte => (Included(limit), Unbounded),
        Operator::Lt => (Unbounded, Excluded(limit)),
        _ => (Unbounded, Included(limit)),
    }
}

fn number(value: &Json) -> Option<Decimal> {
    if let Json::Number(number) = value { Some(number.clone()) } else { None }
}

fn wording(value: &Json) -> Option<&str> {
    if let Json::Text(text) = value { (!text::is_blank(text)).then_some(text) } else { None }
}

fn moment(value: &Json) -> Option<Moment> {
    Moment::parse(wording(value)?.trim())
}
