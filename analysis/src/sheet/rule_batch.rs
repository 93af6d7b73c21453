//! The rules that read the same columns, and what they have awarded to the cells seen so far.
//!
//! A rule's award depends only on the cells that it reads, and most columns of an export repeat a few values. So most
//! rows need a look-up, and no evaluation.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use domain::{
    lead::Snapshot,
    rules::{Award, Field, Lead, Rule, ScoringConfig, UnreadableValue},
    values::json::{Json, Object},
};

use super::{
    Row,
    member::{AgeRange, Member},
};
use crate::wording::excerpt;

/// These two bound the memory. Cells beyond them are evaluated each time.
const MAX_REMEMBERED_IN_ALL: usize = 50_000;
const MAX_KEY_BYTES: usize = 128;

pub struct RuleBatch {
    /// Has only this batch's rules.
    config: ScoringConfig,
    /// Where each of them is among all the rules.
    positions: Vec<usize>,
    /// The positions of the members that they read, which are also those of `snapshot`, in order.
    members: Vec<usize>,
    snapshot: Snapshot,
    remembered: HashMap<Vec<u8>, Evaluation>,
    max_remembered: usize,
    /// Reused for every row.
    key: Vec<u8>,
}

struct Evaluation {
    awards: Vec<Award>,
    ages: AgeRange,
}

impl RuleBatch {
    /// `members` must be sorted by key, and the fields of `rules` must name those keys.
    pub fn split(
        config: &ScoringConfig,
        rules: &[Rule],
        members: &[Member],
        as_of: DateTime<Utc>,
    ) -> Vec<Self> {
        let mut by_members = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for (position, rule) in rules.iter().enumerate() {
            let keys: Vec<_> = rule.fields().filter_map(Field::profile_path).collect();
            let read = (0..members.len()).filter(|&member| keys.contains(&members[member].key.as_str()));
            by_members.entry(read.collect()).or_default().push(position);
        }
        let max_remembered = MAX_REMEMBERED_IN_ALL / by_members.len().max(1);
        let batch = |(read, positions): (Vec<usize>, Vec<usize>)| {
            let keys = read.iter().map(|&member| (members[member].key.as_str().into(), Json::Null));
            let lead_profile = Object::new(keys.collect()).expect("the keys of a map are distinct");
            Self {
                config: config
                    .with_rules(positions.iter().map(|&position| rules[position].clone()).collect()),
                positions,
                members: read,
                snapshot: Snapshot {
                    captured_at: as_of,
                    lead_profile,
                    conversations: Vec::new(),
                    activity: Default::default(),
                },
                remembered: HashMap::new(),
                max_remembered,
                key: Vec::new(),
            }
        };
        by_members.into_iter().map(batch).collect()
    }

    /// Sets this batch's entries of `awards`, and returns the ages that its rules read.
    pub fn award(&mut self, row: &Row, members: &mut [Member], awards: &mut [Award]) -> AgeRange {
        self.key.clear();
        for column in self.members.iter().map(|&member| members[member].column) {
            self.key.extend_from_slice(row.as_written(column).as_bytes());
            // Neither byte occurs in UTF-8.
            self.key.push(if row.is_number(column) { 0xfe } else { 0xff });
        }
        if let Some(evaluation) = self.remembered.get(&self.key) {
            return evaluation.copy_to(awards, &self.positions);
        }
        let ages = self.fill_snapshot(row, members);
        let evaluation =
            Evaluation { awards: Lead::inspect(&self.snapshot, &self.config, |lead| lead.awards()), ages };
        evaluation.copy_to(awards, &self.positions);
        if self.remembered.len() < self.max_remembered && self.key.len() <= MAX_KEY_BYTES {
            self.remembered.insert(self.key.clone(), evaluation);
        }
        ages
    }

    /// Returns `None` also if the rule at `position` is not in this batch.
    pub fn why_unreadable(
        &mut self,
        row: &Row,
        members: &mut [Member],
        position: usize,
    ) -> Option<UnreadableValue> {
        let own_position = self.positions.binary_search(&position).ok()?;
        self.fill_snapshot(row, members);
        let rule = &self.config.rules()[own_position];
        let mut unreadable = Lead::inspect(&self.snapshot, &self.config, |lead| lead.why_unreadable(rule))?;
        // The engine quotes the value without invisible characters, but the reader will look for the cell.
        let key = unreadable.field.profile_path().filter(|_| !unreadable.value.is_empty());
        if let Some(Json::Text(cell)) = key.and_then(|key| self.snapshot.lead_profile.get(key)) {
            unreadable.value = excerpt(cell);
        }
        Some(unreadable)
    }

    fn fill_snapshot(&mut self, row: &Row, members: &mut [Member]) -> AgeRange {
        let mut ages = AgeRange::default();
        for (value, &member) in self.snapshot.lead_profile.values_mut().zip(&self.members) {
            *value = members[member].read(row, &self.config, self.snapshot.captured_at, &mut ages);
        }
        ages
    }
}

impl Evaluation {
    fn copy_to(&self, awards: &mut [Award], positions: &[usize]) -> AgeRange {
        positions.iter().zip(&self.awards).for_each(|(&position, &award)| awards[position] = award);
        self.ages
    }
}
