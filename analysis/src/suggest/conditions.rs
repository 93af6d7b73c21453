//! A set of bins as a condition of a `scoring_config`, and in words.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{learn::BinSet, wording};

/// What the bins of a feature stand for. They are numbered from 1.
pub struct Meaning {
    pub column: String,
    pub kind: Kind,
}

pub enum Kind {
    Numbers {
        cuts: Vec<f64>,
        is_whole: bool,
        all_readable: bool,
    },
    /// The cuts are of minus the age in days.
    Ages {
        cuts: Vec<f64>,
    },
    /// A null label stands for blank.
    Categories {
        labels: Vec<Value>,
        has_blanks: bool,
    },
    /// Bin 1 is a list that has this choice.
    Choice {
        choice: String,
        separator: Option<&'static str>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ConditionJson {
    All {
        all: Vec<ConditionJson>,
    },
    Any {
        any: Vec<ConditionJson>,
    },
    Simple {
        field: String,
        operator: &'static str,
        #[serde(skip_serializing_if = "Value::is_null")]
        value: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        separator: Option<&'static str>,
    },
}

impl ConditionJson {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let flatten = |part| if let Self::All { all } = part { all } else { vec![part] };
        let mut all: Vec<Self> = parts.into_iter().flat_map(flatten).collect();
        if all.len() == 1 { all.remove(0) } else { Self::All { all } }
    }

    fn any(mut any: Vec<Self>) -> Self {
        if any.len() == 1 { any.remove(0) } else { Self::Any { any } }
    }
}

impl Meaning {
    /// The condition that matches exactly these bins, and a description of at most `limit` characters.
    pub fn condition(&self, bins: BinSet, limit: usize) -> (ConditionJson, String) {
        let name = wording::shorten(
            &self.column.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" "),
            limit / 2,
        );
        let (condition, words) = match &self.kind {
            Kind::Numbers { cuts, is_whole, all_readable } => {
                self.numbers(bounds(bins, cuts), *is_whole, *all_readable)
            }
            Kind::Ages { cuts } => self.ages(bounds(bins, cuts)),
            Kind::Categories { labels, has_blanks } => {
                let listed: Vec<&Value> = bins.bins().map(|bin| &labels[usize::from(bin) - 1]).collect();
                (self.categories(&listed, *has_blanks), list_words(&listed, limit - name.chars().count() - 1))
            }
            Kind::Choice { choice, separator } => {
                let condition = ConditionJson::Simple {
                    field: self.field(),
                    operator: "eq",
                    value: json!(choice),
                    separator: *separator,
                };
                (condition, format!("includes {choice}"))
            }
        };
        (condition, wording::shorten(&format!("{name} {words}"), limit))
    }

    fn numbers(
        &self,
        (low, high): (Option<f64>, Option<f64>),
        is_whole: bool,
        all_readable: bool,
    ) -> (ConditionJson, String) {
        let words = match (low, high) {
            (Some(low), Some(high)) if is_whole && high - low == 1.0 => format!("is {}", number_words(low)),
            (Some(low), Some(high)) => {
                format!("is from {} to under {}", number_words(low), number_words(high))
            }
            (Some(low), None) => format!("is {} or more", number_words(low)),
            (None, Some(high)) => format!("is under {}", number_words(high)),
            (None, None) if all_readable => return (self.test("exists", Value::Null), "is filled in".into()),
            (None, None) => {
                return (
                    ConditionJson::any(vec![self.test("lt", json!(0)), self.test("gte", json!(0))]),
                    "is a number".into(),
                );
            }
        };
        let limits = [("gte", low), ("lt", high)]
            .into_iter()
            .filter_map(|(operator, limit)| Some(self.test(operator, number_to_json(limit?))));
        (ConditionJson::all(limits), words)
    }

    fn ages(&self, (low, high): (Option<f64>, Option<f64>)) -> (ConditionJson, String) {
        let (oldest, youngest) = (low.map(f64::abs), high.map(f64::abs));
        let words = match (youngest, oldest) {
            (Some(youngest), Some(oldest)) => {
                format!("is over {} and at most {} ago", age_words(youngest), age_words(oldest))
            }
            (Some(youngest), None) => format!("is over {} ago", age_words(youngest)),
            (None, Some(0.0)) => "is today".into(),
            (None, Some(oldest)) => format!("is within the last {}", age_words(oldest)),
            (None, None) => {
                let past = vec![self.test("within_days", json!(0)), self.test("older_than_days", json!(0))];
                return (ConditionJson::any(past), "is today or earlier".into());
            }
        };
        let limits = [("older_than_days", youngest), ("within_days", oldest)].into_iter();
        (
            ConditionJson::all(
                limits.filter_map(|(operator, days)| Some(self.test(operator, number_to_json(days?)))),
            ),
            words,
        )
    }

    fn categories(&self, listed: &[&Value], has_blanks: bool) -> ConditionJson {
        let values: Vec<&Value> = listed.iter().copied().filter(|label| !label.is_null()).collect();
        let with_blank = values.len() < listed.len();
        let of_values = match values[..] {
            [] => None,
            // To a rule, blank is false.
            [Value::Bool(false)] if with_blank || !has_blanks => return self.test("eq", json!(false)),
            [Value::Bool(false)] => {
                Some(ConditionJson::all([self.test("exists", Value::Null), self.test("eq", json!(false))]))
            }
            [Value::Bool(_), Value::Bool(_)] => Some(self.test("exists", Value::Null)),
            [value] => Some(self.test("eq", value.clone())),
            _ => Some(self.test("in", json!(values))),
        };
        ConditionJson::any(
            of_values.into_iter().chain(with_blank.then(|| self.test("not_exists", Value::Null))).collect(),
        )
    }

    fn test(&self, operator: &'static str, value: Value) -> ConditionJson {
        ConditionJson::Simple { field: self.field(), operator, value, separator: None }
    }

    fn field(&self) -> String {
        format!("lead_profile.{}", self.column)
    }
}

/// The cuts below and above a run of neighbouring bins.
fn bounds(bins: BinSet, cuts: &[f64]) -> (Option<f64>, Option<f64>) {
    let cut_above = |bin: u8| cuts.get(usize::from(bin).checked_sub(1)?).copied();
    (bins.bins().next().and_then(|first| cut_above(first - 1)), bins.bins().last().and_then(cut_above))
}

pub fn number_to_json(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { json!(number as i64) } else { json!(number) }
}

fn number_words(number: f64) -> String {
    if number.fract() == 0.0 && (1e4..1e15).contains(&number) {
        wording::count(number as u64)
    } else {
        number.to_string()
    }
}

fn age_words(days: f64) -> String {
    match days {
        1.0 => "1 day".into(),
        1_500.0.. => format!("{:.1} years", days / 365.25),
        _ => format!("{days} days"),
    }
}

/// Names as many of the labels as fit in `limit` characters, and counts the rest.
fn list_words(labels: &[&Value], limit: usize) -> String {
    let name = |label: &&Value| match label {
        Value::Null => "blank".into(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::String(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        number => number.to_string(),
    };
    let names: Vec<String> = labels.iter().map(name).collect();
    let with = |shown: usize| match (&names[..shown], names.len() - shown) {
        ([only], 0) => format!("is {only}"),
        ([first @ .., last], 0) => format!("is {} or {last}", first.join(", ")),
        ([], rest) => format!("is one of {rest} values"),
        (first, rest) => format!("is {} or {rest} more", first.join(", ")),
    };
    let fits = |words: &String| names.len() == 1 || words.chars().count() <= limit;
    (1..=names.len()).rev().map(with).find(fits).unwrap_or_else(|| with(0))
}
