//! How each condition reads its column.
//!
//! A sheet's dates and booleans are read more leniently than a request's, while a text condition must see the same
//! cell as it is written. So each condition that reads a time or a boolean is pointed at a field of its own, which
//! holds the lenient reading.

use std::collections::BTreeMap;

use domain::rules::{Condition, Field, Operator, Rule, Test};

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    AsWritten,
    Boolean,
    /// Compared with a fixed time, or with the future.
    Time,
    /// Measured back from the as-of time.
    Age,
}

/// By the key of each member, the path that it was renamed from and how it is read.
pub type Readings = BTreeMap<String, (String, Reading)>;

pub fn rename_fields(rule: &Rule, readings: &mut Readings) -> Rule {
    let mut rule = rule.clone();
    let mut pending = vec![&mut rule.condition];
    while let Some(condition) = pending.pop() {
        match condition {
            Condition::All(parts) | Condition::Any(parts) => pending.extend(parts),
            Condition::Simple(comparison) => {
                let reading = match comparison.test {
                    Test::Boolean(_) => Reading::Boolean,
                    Test::AgeWithin(_) if comparison.operator != Operator::WithinNextDays => Reading::Age,
                    Test::AgeWithin(_) | Test::TimeWithin(_) => Reading::Time,
                    _ => Reading::AsWritten,
                };
                rename(&mut comparison.field, reading, readings);
            }
        }
    }
    if let Some(decay) = &mut rule.decay {
        rename(&mut decay.field, Reading::Age, readings);
    }
    rule
}

fn rename(field: &mut Field, reading: Reading, readings: &mut Readings) {
    let Some(path) = field.profile_path().map(str::to_owned) else { return };
    let key = format!("{}:{path}", reading as u8);
    *field = Field::parse(&format!("lead_profile.{key}")).expect("the path is not empty");
    readings.insert(key, (path, reading));
}
