//! Checking a condition's `value` against its operator, and preparing the test that the two make.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::{MAX_PHRASE_CHARS, input::as_number};
use crate::{
    rules::{
        Operator, Pattern, Test, TextOptions,
        mentions::{self, Phrase},
    },
    values::{
        json::Json,
        moment::{Age, Moment},
        notation::Notation,
    },
};

pub fn expected(operator: Operator) -> String {
    use Operator::*;
    let expected = match operator {
        Eq | Neq => "non-blank text, a number or a boolean",
        In | NotIn => "a non-empty list, all non-blank text or all numbers",
        Contains | NotContains | StartsWith | EndsWith => "non-blank text, or a non-empty list of it",
        Mentions | NotMentions => &format!(
            "text with a word in it and at most {MAX_PHRASE_CHARS} characters, or a non-empty list of it"
        ),
        Gt | Gte | Lt | Lte => "a number without grouping, or a date or time as text, such as \"2026-09-30\"",
        Between => "[low, high] with low ≤ high: two numbers without grouping, or two dates or times as text",
        WithinDays | WithinNextDays | OlderThanDays => "a number of days, 0 or more",
        Exists | NotExists => "no value with this operator",
    };
    format!("expected {expected}")
}

/// Returns what the operator's positive twin asks of a field, and `value` with its numbers and times in their one
/// spelling. Returns `None` if `value` does not suit the operator.
pub fn prepare(
    operator: Operator,
    value: &Json,
    options: TextOptions,
    notation: &Notation,
) -> Option<(Test, Json)> {
    let test = test_for(operator, value, options, notation)?;
    let value = match test {
        Test::NumberIn(_) | Test::NumberWithin(_) | Test::AgeWithin(_) => {
            respell(value, |item| as_number(item).map(Json::Number))?
        }
        Test::TimeWithin(_) => respell_times(value, notation)?,
        Test::Exists | Test::Boolean(_) | Test::Text(_) | Test::Mentions(_) => value.clone(),
    };
    Some((test, value))
}

/// Returns the times of `value` in their one spelling, as `local_times: false` would read them.
pub fn in_utc(test: &Test, value: &Json, notation: &Notation) -> Option<Json> {
    matches!(test, Test::TimeWithin(_))
        .then(|| respell_times(value, &Notation { local_times: false, ..*notation }))?
}

fn respell_times(value: &Json, notation: &Notation) -> Option<Json> {
    respell(value, |item| Some(Json::Text(moment(item, notation)?.to_string().into())))
}

fn respell(value: &Json, respell_item: impl Fn(&Json) -> Option<Json>) -> Option<Json> {
    match value {
        Json::List(items) => items.iter().map(respell_item).collect::<Option<_>>().map(Json::List),
        _ => respell_item(value),
    }
}

fn test_for(operator: Operator, value: &Json, options: TextOptions, notation: &Notation) -> Option<Test> {
    use Operator::*;
    let listed = if let Json::List(items) = value { items } else { std::slice::from_ref(value) };
    let has_number = listed.iter().any(|item| matches!(item, Json::Number(_)));
    let age = || as_number(value).filter(|days| days.signum() >= 0).map(|days| Age::from_days(&days));
    match (operator, value) {
        _ if listed.is_empty() => None,
        (Exists | NotExists, Json::Null) => Some(Test::Exists),
        (Eq | Neq, Json::Bool(wanted)) => Some(Test::Boolean(*wanted)),
        (Eq | Neq, Json::Number(_)) | (In | NotIn, Json::List(_)) if has_number => {
            listed.iter().map(as_number).collect::<Option<_>>().map(Test::NumberIn)
        }
        (Eq | Neq, Json::Text(_))
        | (In | NotIn, Json::List(_))
        | (Contains | NotContains | StartsWith | EndsWith, _) => {
            let texts = listed.iter().map(non_blank_text).collect::<Option<Vec<_>>>()?;
            Some(Test::Text(Pattern::new(operator, &texts, options, notation)))
        }
        (Mentions | NotMentions, _) => Some(Test::Mentions(mentions::Mentions {
            phrases: phrases(value, options)?,
            unless_later: Vec::new(),
        })),
        (Gt | Gte | Lt | Lte, _) => Some(match as_number(value) {
            Some(limit) => Test::NumberWithin(beyond(operator, limit)),
            None => Test::TimeWithin(beyond(operator, moment(value, notation)?)),
        }),
        (Between, Json::List(ends)) if let [low, high] = ends.as_slice() => between(low, high, notation),
        (WithinDays, _) => Some(Test::AgeWithin((Included(Age::ZERO), Included(age()?)))),
        (WithinNextDays, _) => Some(Test::AgeWithin((Included(age()?.negated()), Included(Age::ZERO)))),
        (OlderThanDays, _) => Some(Test::AgeWithin((Excluded(age()?), Unbounded))),
        _ => None,
    }
}

/// Reads one phrase, or a list of at least one.
pub fn phrases(value: &Json, options: TextOptions) -> Option<Vec<Phrase>> {
    let listed = if let Json::List(items) = value { items } else { std::slice::from_ref(value) };
    let phrase = |item| {
        let text = non_blank_text(item).filter(|text| text.chars().nth(MAX_PHRASE_CHARS).is_none())?;
        Phrase::new(text, options.ignore_accents)
    };
    listed.iter().map(phrase).collect::<Option<Vec<_>>>().filter(|phrases| !phrases.is_empty())
}

fn between(low: &Json, high: &Json, notation: &Notation) -> Option<Test> {
    if let Some((low, high)) = as_number(low).zip(as_number(high)) {
        return (low <= high).then_some(Test::NumberWithin((Included(low), Included(high))));
    }
    let (low, high) = (moment(low, notation)?, moment(high, notation)?);
    low.cmp_in(high, notation.timezone).is_le().then_some(Test::TimeWithin((Included(low), Included(high))))
}

fn beyond<T>(operator: Operator, limit: T) -> (Bound<T>, Bound<T>) {
    match operator {
        Operator::Gt => (Excluded(limit), Unbounded),
        Operator::Gte => (Included(limit), Unbounded),
        Operator::Lt => (Unbounded, Excluded(limit)),
        _ => (Unbounded, Included(limit)),
    }
}

/// Refuses text that is empty or all whitespace. Text of invisible characters is valid, and matches nothing.
fn non_blank_text(value: &Json) -> Option<&str> {
    if let Json::Text(text) = value { (!text.trim().is_empty()).then_some(text) } else { None }
}

fn moment(value: &Json, notation: &Notation) -> Option<Moment> {
    // A rule's digits are a number, so they are not read as a timestamp.
    let text = non_blank_text(value)?.trim();
    notation.moment(text).ok().filter(|_| notation.number(text).is_err())
}
