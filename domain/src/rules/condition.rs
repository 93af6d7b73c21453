//! What a rule asks of a lead.

use std::{iter, ops::Bound};

use schemars::JsonSchema;
use serde::Serialize;
use smol_str::SmolStr;
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::{Field, Pattern, TextOptions, mentions::Mentions};
use crate::values::{
    decimal::Decimal,
    json::Json,
    moment::{Age, Moment},
};

#[derive(Clone)]
pub enum Condition {
    Simple(Box<Comparison>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// A simple condition.
#[derive(Clone)]
pub struct Comparison {
    pub field: Field,
    pub operator: Operator,
    /// The condition's `value`. Text is as it was sent, and a number or a time is in its canonical spelling.
    pub value: Json,
    /// What `value` would be if its year-first times without an offset were in UTC, where that makes a difference.
    pub value_in_utc: Option<Json>,
    pub options: TextOptions,
    /// The separator by which the field's text is read as a list, if the rule gives one.
    pub separator: Option<SmolStr>,
    /// The condition's `unless_later` as it was sent, or null. Its phrases are part of `test`.
    pub unless_later: Json,
    pub test: Test,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, EnumString, IntoStaticStr, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Operator {
    Eq,
    Neq,
    In,
    NotIn,
    Contains,
    NotContains,
    StartsWith,
    EndsWith,
    Gt,
    Gte,
    Lt,
    Lte,
    Between,
    WithinDays,
    OlderThanDays,
    Exists,
    NotExists,
    Mentions,
    NotMentions,
    WithinNextDays,
}

/// An operator and its value, ready to run. A negative operator has the test of its positive twin.
#[derive(Clone)]
pub enum Test {
    Exists,
    Boolean(bool),
    Text(Pattern),
    Mentions(Mentions),
    NumberIn(Vec<Decimal>),
    NumberWithin(Bounds<Decimal>),
    TimeWithin(Bounds<Moment>),
    AgeWithin(Bounds<Age>),
}

/// The lower bound and the upper bound.
pub type Bounds<T> = (Bound<T>, Bound<T>);

impl Condition {
    /// Returns its simple conditions, in the order they were written.
    pub fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        let (mut first, mut pending) = (Some(self), Vec::new());
        iter::from_fn(move || {
            loop {
                match first.take().or_else(|| pending.pop())? {
                    Self::Simple(comparison) => return Some(&**comparison),
                    Self::All(parts) | Self::Any(parts) => pending.extend(parts.iter().rev()),
                }
            }
        })
    }
}

impl Comparison {
    /// Returns true if a single message from the lead can be what makes it match.
    pub fn can_match_a_message(&self) -> bool {
        self.field.is_lead_text() && !self.operator.is_negative()
    }

    /// Returns true if it reads its field as a date or time.
    pub fn reads_a_time(&self) -> bool {
        match &self.test {
            Test::Text(pattern) => !pattern.moments.is_empty(),
            test => matches!(test, Test::TimeWithin(_) | Test::AgeWithin(_)),
        }
    }

    /// Returns how many values count towards the limit on listed values.
    pub fn listed_values(&self) -> usize {
        let len = |value: &Json| match value {
            Json::List(values) if self.operator != Operator::Between => values.len(),
            _ => 0,
        };
        len(&self.value) + len(&self.unless_later)
    }
}

impl Operator {
    pub fn is_negative(self) -> bool {
        matches!(self, Self::Neq | Self::NotIn | Self::NotContains | Self::NotExists | Self::NotMentions)
    }
}
