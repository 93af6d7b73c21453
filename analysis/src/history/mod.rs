//! Rows, runs or uploads become leads as they were at one moment, each with how it ended.
//!
//! A score is for a lead whose outcome is unknown, so this is also where hindsight is kept out: columns that are
//! filled in late, runs made near the sale, and leads that are too young to have been decided.

mod cohort;
mod column;
mod content;
mod export;
mod identity;
mod late;
mod leaks;
mod maturity;
mod notation;
mod outcome;
mod reading;
mod runs;
mod sample;
mod screening;
mod texts;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use domain::{
    lead::Snapshot,
    rules::{self, Award, Field, ScoringConfig, UnreadableValue},
    values::{key::loosen, notation::Notation},
};

pub use self::{
    cohort::{Cohort, Exclusion, Intake, StoredRun},
    column::{Column, Value},
    content::Content,
    export::{AsOf, Export, ExportOptions, Purpose},
    leaks::{Leak, auc_alone, find as find_leak},
    outcome::{Outcome, OutcomeColumn, OutcomeCount, UnclearOutcomes},
    runs::{KnownLeads, Runs, RunsOptions, StoredScores},
    screening::{Choices, LeftOut, Reason, Screening, Sensitive},
    texts::Texts,
};
use crate::{Error, statistics::Tally};

pub struct Lead {
    pub snapshot: Snapshot,
    pub outcome: Outcome,
    /// The time at which the lead first came, if that is known.
    pub created_at: Option<DateTime<Utc>>,
}

impl Lead {
    pub fn converted(&self) -> bool {
        self.outcome == Outcome::Converted
    }
}

/// Leads in memory: all that there are, or a sample of each outcome.
pub struct History {
    /// The decided leads come first. Open ones only show what a new lead looks like.
    leads: Vec<Lead>,
    columns: Vec<Column>,
    /// The decided leads that are here, and those that they stand for.
    sampled: Tally,
    all: Tally,
    /// How many open leads those that are here stand for.
    all_open: u64,
    /// It is true where the young leads were left out before.
    are_all_old_enough: bool,
}

impl History {
    /// Each lead must occur once. Values are read by the options of `config`, whose rules do not matter.
    pub fn new(mut leads: Vec<Lead>, config: &ScoringConfig) -> Self {
        leads.sort_by_key(|lead| lead.outcome == Outcome::Open);
        let sampled: Tally =
            leads.iter().filter(|it| it.outcome != Outcome::Open).map(Lead::converted).collect();
        let all_open = leads.len() as u64 - sampled.leads;
        Self {
            columns: column::read_all(&leads, config),
            leads,
            sampled,
            all: sampled,
            all_open,
            are_all_old_enough: false,
        }
    }

    /// The converted and the lost leads, in the order in which they were given.
    pub fn decided(&self) -> &[Lead] {
        &self.leads[..self.sampled.leads as usize]
    }

    /// Every field of the profiles, and the activity that a rule can count.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column that a rule on `field` reads.
    pub fn column(&self, field: &Field) -> Option<&Column> {
        let loose = loosen(field.as_str());
        let exact = self.columns.iter().find(|column| column.field == *field);
        exact.or_else(|| self.columns.iter().find(|column| loosen(column.field.as_str()) == loose))
    }

    /// The decided leads, those that are not in the sample too.
    pub fn all(&self) -> Tally {
        self.all
    }

    /// Returns the leads of the whole history that these decided leads of the sample stand for.
    pub fn scale(&self, tally: Tally) -> Tally {
        tally.scale(self.sampled, self.all)
    }

    /// The positions of the decided leads that have had the time that leads take to be decided.
    pub fn old_enough(&self) -> Vec<usize> {
        let dated = self.leads.iter().filter_map(|lead| Some((lead.created_at?, lead.outcome)));
        let too_young = maturity::first_too_young(dated.collect()).filter(|_| !self.are_all_old_enough);
        let is_old_enough =
            |lead: &Lead| lead.created_at.zip(too_young).is_none_or(|(own, first)| own < first);
        (0..self.decided().len()).filter(|&lead| is_old_enough(&self.leads[lead])).collect()
    }

    /// Returns `config` reading each column's dates in the order that the column shows.
    pub fn settle_dates(&self, config: &ScoringConfig) -> ScoringConfig {
        let mut settled = config.clone();
        for field in config.fields() {
            if let Some(Content::Dates { order: Some(order), .. }) = self.column(field).map(|it| &it.content)
            {
                settled.settle_date_order(field, *order);
            }
        }
        settled
    }

    /// How many leads of the whole history one lead of the sample stands for.
    fn weight(&self, outcome: Outcome) -> f64 {
        let (all, sampled) = match outcome {
            Outcome::Converted => (self.all.converted, self.sampled.converted),
            Outcome::Lost => (self.all.lost(), self.sampled.lost()),
            Outcome::Open => (self.all_open, self.leads.len() as u64 - self.sampled.leads),
        };
        all as f64 / sampled.max(1) as f64
    }
}

/// Decided leads that can be scored, as often as need be.
pub trait Scorable {
    fn score_each(&mut self, configs: &[&ScoringConfig], visit: &mut dyn FnMut(Scored)) -> Result<(), Error>;
}

pub struct Scored<'a> {
    pub converted: bool,
    /// The awards of each rule, in one list for each config.
    pub awards: Vec<Vec<Award>>,
    /// Says why a rule of the first config, given by its position, is unreadable.
    pub why_unreadable: &'a mut dyn FnMut(usize) -> Option<UnreadableValue>,
    pub stored: Option<StoredScores>,
}

impl Scorable for &History {
    fn score_each(&mut self, configs: &[&ScoringConfig], visit: &mut dyn FnMut(Scored)) -> Result<(), Error> {
        self.decided()
            .iter()
            .for_each(|it| score_snapshot(&it.snapshot, it.converted(), None, configs, visit));
        Ok(())
    }
}

fn score_snapshot(
    snapshot: &Snapshot,
    converted: bool,
    stored: Option<StoredScores>,
    configs: &[&ScoringConfig],
    visit: &mut dyn FnMut(Scored),
) {
    let awards =
        configs.iter().map(|config| rules::Lead::inspect(snapshot, config, |it| it.awards())).collect();
    let why_unreadable = &mut |rule: usize| {
        rules::Lead::inspect(snapshot, configs[0], |lead| lead.why_unreadable(&configs[0].rules()[rule]))
    };
    visit(Scored { converted, awards, why_unreadable, stored });
}

/// Where leads came from and how they were read, as a report states it.
#[derive(Clone)]
pub struct Origin {
    pub judged: Judged,
    pub outcomes: Vec<OutcomeCount>,
    pub notes: Vec<Note>,
}

/// The moment at which the leads are seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judged {
    OnGivenDay(NaiveDate),
    OnLatestDate(NaiveDate),
    Today(NaiveDate),
    /// Each lead is seen this long after its first run.
    AtAge(TimeDelta),
    AfterFirstMessage(TimeDelta),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// The sheet's reader says this, in English.
    Sheet(String),
    RepeatedRows(u64),
    Sampled {
        sampled: u64,
        all: u64,
    },
    /// The rules got options that were not given, because the values need them.
    OptionsSet(Notation),
    UnreadableNumbers {
        column: String,
        leads: u64,
        example: String,
    },
    TooYoung(u64),
    WithoutId(u64),
    WithoutRun(u64),
    DecidedEarly(u64),
    WithoutOutcomeDate(u64),
    RunsOfOtherLeads(u64),
    Excluded(Exclusion, u64),
    OpenCountedAsLost(u64),
}

#[cfg(test)]
mod tests;
