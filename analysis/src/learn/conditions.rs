//! A set of bins as a condition.

use domain::{
    rules::{Condition, Field, Operator},
    values::{decimal::Decimal, json::Json},
};

use super::data::BinSet;

/// What the bins of a feature stand for. They are numbered from 1.
pub struct Meaning {
    pub field: Field,
    pub kind: Kind,
}

pub enum Kind {
    Numbers {
        cuts: Vec<f64>,
        all_readable: bool,
    },
    /// The cuts are of minus the age in days.
    Ages {
        cuts: Vec<f64>,
    },
    /// A null label stands for blank.
    Categories {
        labels: Vec<Json>,
        has_blanks: bool,
    },
    /// Bin 1 is a list that has this choice.
    Choice {
        choice: Json,
        separator: Option<&'static str>,
    },
}

impl Meaning {
    /// Returns the condition that matches exactly these bins, or `None` if a request could not hold its value.
    pub fn condition(&self, bins: BinSet) -> Option<Condition> {
        use Operator::*;
        match &self.kind {
            Kind::Numbers { cuts, all_readable } => match bounds(bins, cuts) {
                [None, None] if *all_readable => self.test(Exists, Json::Null),
                [None, None] => self.limits([(Lt, Some(0.0)), (Gte, Some(0.0))]).map(Condition::Any),
                [low, high] => self.limits([(Gte, low), (Lt, high)]).map(all),
            },
            Kind::Ages { cuts } => match bounds(bins, cuts).map(|cut| cut.map(f64::abs)) {
                [None, None] => {
                    self.limits([(WithinDays, Some(0.0)), (OlderThanDays, Some(0.0))]).map(Condition::Any)
                }
                [oldest, youngest] => self.limits([(OlderThanDays, youngest), (WithinDays, oldest)]).map(all),
            },
            Kind::Categories { labels, has_blanks } => self.categories(
                bins.bins().map(|bin| labels[usize::from(bin) - 1].clone()).collect(),
                *has_blanks,
            ),
            Kind::Choice { choice, separator } => {
                Condition::simple(&self.field, Eq, choice.clone(), *separator)
            }
        }
    }

    fn limits(&self, limits: [(Operator, Option<f64>); 2]) -> Option<Vec<Condition>> {
        let test = |operator, limit: f64| {
            self.test(operator, Json::Number(Decimal::parse_plain(&limit.to_string())?))
        };
        limits.into_iter().filter_map(|(operator, limit)| Some(test(operator, limit?))).collect()
    }

    fn categories(&self, mut labels: Vec<Json>, has_blanks: bool) -> Option<Condition> {
        use Operator::*;
        let with_blank = labels.contains(&Json::Null);
        labels.retain(|label| *label != Json::Null);
        let of_values = match labels.as_slice() {
            [] => return self.test(NotExists, Json::Null),
            // To a rule, blank is false.
            [Json::Bool(false)] if with_blank || !has_blanks => return self.test(Eq, Json::Bool(false)),
            [Json::Bool(false)] => {
                all(vec![self.test(Exists, Json::Null)?, self.test(Eq, Json::Bool(false))?])
            }
            [Json::Bool(_), Json::Bool(_)] => self.test(Exists, Json::Null)?,
            [label] => self.test(Eq, label.clone())?,
            _ => self.test(In, Json::List(labels))?,
        };
        Some(if with_blank {
            Condition::Any(vec![of_values, self.test(NotExists, Json::Null)?])
        } else {
            of_values
        })
    }

    fn test(&self, operator: Operator, value: Json) -> Option<Condition> {
        Condition::simple(&self.field, operator, value, None)
    }
}

pub fn all(parts: Vec<Condition>) -> Condition {
    let flatten = |part| if let Condition::All(inner) = part { inner } else { vec![part] };
    let mut parts: Vec<Condition> = parts.into_iter().flat_map(flatten).collect();
    if parts.len() == 1 { parts.remove(0) } else { Condition::All(parts) }
}

/// The cuts below and above a run of neighbouring bins.
fn bounds(bins: BinSet, cuts: &[f64]) -> [Option<f64>; 2] {
    let cut_above = |bin: u8| cuts.get(usize::from(bin).checked_sub(1)?).copied();
    [bins.bins().next().and_then(|first| cut_above(first - 1)), bins.bins().last().and_then(cut_above)]
}
