//! The rules that read the same columns, and what they have awarded to the cells seen so far.
//!
//! A rule's award depends only on the cells that it reads, and most columns of an export repeat a few values. So most
//! rows need a look-up, and no evaluation.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use domain::{
    lead::Snapshot,
    rules::{Award, Field, Lead, ScoringConfig, UnreadableValue},
    values::{
        json::{Json, Object},
        notation::Notation,
    },
};

use super::{AgeRange, Row};
use crate::words::excerpt;

/// These two bound the memory. Cells beyond them are evaluated each time.
const MAX_REMEMBERED_IN_ALL: usize = 50_000;
const MAX_KEY_BYTES: usize = 128;

/// A column, as one member of a `lead_profile`.
pub struct Member {
    pub field: Field,
    pub column: usize,
    /// A rule measures it back from the as-of time.
    pub is_age: bool,
}

pub struct RuleBatch {
    /// This config has only this batch's rules.
    config: ScoringConfig,
    /// Where each of them is among all the rules.
    positions: Vec<usize>,
    /// They are in the order of the keys of `snapshot`.
    members: Vec<Member>,
    snapshot: Snapshot,
    remembered: HashMap<Vec<u8>, Evaluation>,
    max_remembered: usize,
    /// This buffer is reused for every row.
    key: Vec<u8>,
}

struct Evaluation {
    awards: Vec<Award>,
    ages: AgeRange,
}

impl RuleBatch {
    /// Takes the rules at `positions`, which must be sorted. The batches share the memory equally.
    pub fn new(
        config: &ScoringConfig,
        positions: Vec<usize>,
        mut members: Vec<Member>,
        as_of: DateTime<Utc>,
        batch_count: usize,
    ) -> Self {
        members.sort_by(|a, b| a.key().cmp(b.key()));
        let keys = members.iter().map(|member| (member.key().into(), Json::Null));
        let lead_profile = Object::new(keys.collect()).expect("distinct fields have distinct paths");
        Self {
            config: config
                .with_rules(positions.iter().map(|&position| config.rules()[position].clone()).collect()),
            positions,
            members,
            snapshot: Snapshot {
                captured_at: as_of,
                lead_profile,
                conversations: Vec::new(),
                activity: Default::default(),
            },
            remembered: HashMap::new(),
            max_remembered: MAX_REMEMBERED_IN_ALL / batch_count,
            key: Vec::new(),
        }
    }

    /// Sets this batch's entries of `awards`, and returns the ages that its rules read.
    pub fn award(&mut self, row: &Row, awards: &mut [Award]) -> AgeRange {
        self.key.clear();
        for &Member { column, .. } in &self.members {
            self.key.extend_from_slice(row.as_written(column).as_bytes());
            // Neither byte occurs in UTF-8.
            self.key.push(if row.is_number(column) { 0xfe } else { 0xff });
        }
        if let Some(evaluation) = self.remembered.get(&self.key) {
            return evaluation.copy_to(awards, &self.positions);
        }
        self.fill_snapshot(row);
        let evaluation = Evaluation {
            awards: Lead::inspect(&self.snapshot, &self.config, |lead| lead.awards()),
            ages: self.ages(row),
        };
        let ages = evaluation.copy_to(awards, &self.positions);
        if self.remembered.len() < self.max_remembered && self.key.len() <= MAX_KEY_BYTES {
            self.remembered.insert(self.key.clone(), evaluation);
        }
        ages
    }

    /// Returns `None` also if the rule at `position` is not in this batch.
    pub fn why_unreadable(&mut self, row: &Row, position: usize) -> Option<UnreadableValue> {
        let own_position = self.positions.binary_search(&position).ok()?;
        self.fill_snapshot(row);
        let rule = &self.config.rules()[own_position];
        let mut unreadable = Lead::inspect(&self.snapshot, &self.config, |lead| lead.why_unreadable(rule))?;
        // The engine quotes the value without invisible characters, but the reader will look for the cell.
        let member = self.members.iter().find(|member| member.field == unreadable.field);
        if let Some(member) = member.filter(|_| !unreadable.value.is_empty()) {
            unreadable.value = excerpt(row.as_written(member.column));
        }
        Some(unreadable)
    }

    fn fill_snapshot(&mut self, row: &Row) {
        for (value, member) in self.snapshot.lead_profile.values_mut().zip(&self.members) {
            *value = row.value(member.column);
        }
    }

    fn ages(&self, row: &Row) -> AgeRange {
        let mut ages = AgeRange::default();
        for member in self.members.iter().filter(|member| member.is_age) {
            let notation =
                Notation { date_order: self.config.date_order_of(&member.field), ..self.config.notation() };
            let cell = row.cell(member.column);
            if let Some(moment) = notation.moment(cell).ok().filter(|_| !self.config.is_blank(cell)) {
                ages.include(AgeRange::of(moment.end_in(notation.timezone), self.snapshot.captured_at));
            }
        }
        ages
    }
}

impl Member {
    fn key(&self) -> &str {
        self.field.profile_path().unwrap_or_default()
    }
}

impl Evaluation {
    fn copy_to(&self, awards: &mut [Award], positions: &[usize]) -> AgeRange {
        positions.iter().zip(&self.awards).for_each(|(&position, &award)| awards[position] = award);
        self.ages
    }
}
