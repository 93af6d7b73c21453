//! A lead as one rule set sees it.

use std::cell::Cell;

use super::{
    Comparison, Condition, Field, lookup,
    value::{Context, FieldValue},
};
use crate::{
    lead::Snapshot,
    rules::{
        Rule,
        RuleOutcome::{self, Matched, NotMatched, Unreadable},
        ScoringConfig,
    },
    values::{json::Json, moment::Age},
};

pub struct Lead<'a> {
    context: Context<'a>,
    /// One for each of the config's fields.
    values: Vec<FieldValue<'a>>,
}

/// What one rule comes to.
#[derive(Clone, Copy)]
pub struct Award {
    pub outcome: RuleOutcome,
    pub points: i32,
}

impl Lead<'_> {
    /// Lends out the lead, which borrows the activity worked out here.
    pub fn inspect<T>(snapshot: &Snapshot, config: &ScoringConfig, inspect: impl FnOnce(&Lead) -> T) -> T {
        let fields = config.fields();
        // Activity sorts before the profile.
        let activity: Vec<Json> =
            fields.iter().map_while(Field::activity).map(|it| it.of(snapshot)).collect();
        let mut values: Vec<FieldValue> = fields.iter().map(|_| FieldValue::default()).collect();
        values.iter_mut().zip(&activity).for_each(|(value, json)| value.add(json));
        lookup::find_all(&snapshot.lead_profile, fields, |position, json| values[position].add(json));
        values.iter_mut().for_each(FieldValue::drop_repeats);
        let context = Context { config, now: snapshot.captured_at, scanned_bytes: Cell::new(0) };
        inspect(&Lead { context, values })
    }

    pub fn award(&self, rule: &Rule) -> Award {
        let (outcome, points) = match (self.meets(&rule.condition), &rule.decay) {
            (Matched, None) => (Matched, rule.points),
            (Matched, Some(decay)) => match self.age_of(&decay.field) {
                Some(age) => {
                    let half_lives = age.ratio(Age::from_days(&decay.half_life_days));
                    (Matched, (f64::from(rule.points) / half_lives.exp2()).round_ties_even() as i32)
                }
                None => (Unreadable, 0),
            },
            (unmet, _) => (unmet, 0),
        };
        Award { outcome, points }
    }

    pub fn compare(&self, comparison: &Comparison) -> RuleOutcome {
        match self.value(&comparison.field).answer(&comparison.test, &self.context) {
            Matched if comparison.operator.is_negative() => NotMatched,
            NotMatched if comparison.operator.is_negative() => Matched,
            outcome => outcome,
        }
    }

    pub fn lacks(&self, field: &Field) -> bool {
        !self.value(field).is_present
    }

    pub fn age_of(&self, field: &Field) -> Option<Age> {
        self.value(field).youngest(&self.context)
    }

    fn meets(&self, condition: &Condition) -> RuleOutcome {
        let (parts, decisive, mut otherwise) = match condition {
            Condition::Simple(comparison) => return self.compare(comparison),
            Condition::All(parts) => (parts, NotMatched, Matched),
            Condition::Any(parts) => (parts, Matched, NotMatched),
        };
        for part in parts {
            match self.meets(part) {
                outcome if outcome == decisive => return decisive,
                Unreadable => otherwise = Unreadable,
                _ => {}
            }
        }
        otherwise
    }

    fn value(&self, field: &Field) -> &FieldValue<'_> {
        let position = self.context.config.fields().binary_search(field);
        &self.values[position.expect("a config lists every field of its rules")]
    }
}
