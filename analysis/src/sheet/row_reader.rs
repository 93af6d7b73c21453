//! Applying a rule set to the rows of a sheet.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use domain::rules::{Award, Field, Operator, Rule, RuleOutcome, ScoringConfig, Test, UnreadableValue};

use super::{
    AgeRange, Error, Row, Sheet, is_birth_date,
    rule_batch::{Member, RuleBatch},
};

pub struct RowReader {
    rule_count: usize,
    batches: Vec<RuleBatch>,
    pub ages: AgeRange,
}

impl RowReader {
    pub fn new(sheet: &mut Sheet, config: &ScoringConfig, as_of: DateTime<Utc>) -> Result<Self, Error> {
        let config = sheet.settle_dates(config)?;
        let mut by_fields = BTreeMap::<BTreeSet<&Field>, Vec<usize>>::new();
        for (position, rule) in config.rules().iter().enumerate() {
            by_fields.entry(rule.fields().collect()).or_default().push(position);
        }
        let (batch_count, mut batches) = (by_fields.len(), Vec::new());
        for (fields, positions) in by_fields {
            let mut members = Vec::new();
            for field in fields {
                let Some(column) = sheet.column_of(field)? else { continue };
                let is_age = positions.iter().any(|&position| measures_age(&config.rules()[position], field))
                    && !is_birth_date(sheet.columns().name(column));
                members.push(Member { field: field.clone(), column, is_age });
            }
            batches.push(RuleBatch::new(&config, positions, members, as_of, batch_count));
        }
        Ok(Self { rule_count: config.rules().len(), batches, ages: AgeRange::default() })
    }

    /// Returns what each rule awards to the row's lead, in order.
    pub fn awards(&mut self, row: &Row) -> Vec<Award> {
        let mut awards = vec![Award { outcome: RuleOutcome::NotMatched, points: 0 }; self.rule_count];
        for batch in &mut self.batches {
            self.ages.include(batch.award(row, &mut awards));
        }
        awards
    }

    pub fn why_unreadable(&mut self, row: &Row, rule_position: usize) -> Option<UnreadableValue> {
        self.batches.iter_mut().find_map(|batch| batch.why_unreadable(row, rule_position))
    }
}

/// Returns true if the rule measures the field back from the as-of time.
fn measures_age(rule: &Rule, field: &Field) -> bool {
    let mut comparisons = rule.condition.comparisons().filter(|it| it.field == *field);
    rule.decay.as_ref().is_some_and(|decay| decay.field == *field)
        || comparisons
            .any(|it| matches!(it.test, Test::AgeWithin(_)) && it.operator != Operator::WithinNextDays)
}
