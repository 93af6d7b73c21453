//! Leads whose chats and runs have times become leads of one age.
//!
//! A buyer's "I have paid" on day six must never be learned. So every lead is cut at the same age, and those that
//! were decided by then are left out, as are those that have not reached it.

use std::{collections::BTreeMap, fs::File};

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use domain::{
    lead::{Sender, Snapshot, StatedActivity},
    request::study::{LeadOutcome, MAX_STUDY_LEADS, StudyLead},
    rules::ScoringConfig,
    values::{ids::SubjectRef, moment::Moment, score::Score},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{History, Judged, Lead, Note, Origin, Outcome, maturity, runs::lines};
use crate::{Error, words::list_faults};

/// An open lead counts as lost once it is older than this share of the conversions took.
const PATIENCE: f64 = 0.9;

pub struct StoredRun {
    pub snapshot: Snapshot,
    pub created_at: DateTime<Utc>,
    pub ai_score: Option<Score>,
    pub tokens: u64,
}

/// Why a lead is not learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Exclusion {
    /// It has neither a snapshot nor a stored run.
    NoSnapshot,
    /// Its snapshot lacks the messages of its first hours.
    BeginningMissing,
    /// It was won or lost before the age at which leads are judged.
    DecidedEarly,
    /// It has not reached that age, or has not had the time that leads take to be decided.
    TooYoung,
    /// It is open, and may yet convert.
    StillOpen,
}

/// Gathers leads one by one, and keeps of each only what was known at the judging age.
pub struct Intake {
    judge_after: TimeDelta,
    now: DateTime<Utc>,
    zone: Tz,
    /// They are sorted, so that the order in which they come changes nothing.
    entries: BTreeMap<SubjectRef, Entry>,
    tokens: u64,
}

struct Entry {
    judged: Result<(Lead, Option<Score>), Exclusion>,
    time_to_convert: Option<TimeDelta>,
}

pub struct Cohort {
    pub history: History,
    /// The AI's score of each decided lead of the history, where it gave one by the judging age.
    pub ai_scores: Vec<Option<Score>>,
    /// The tokens of all the runs of all the leads.
    pub tokens: u64,
    pub left_out: BTreeMap<Exclusion, u64>,
    pub open_counted_as_lost: u64,
    pub origin: Origin,
}

/// What is known of a lead before it is cut.
struct Sighting {
    snapshot: Snapshot,
    /// It is `None` for a bare profile, which does not say when its lead came.
    began: Option<DateTime<Utc>>,
    ai_score: Option<Score>,
}

impl Intake {
    /// A date without a time is a day in `zone`.
    pub fn new(judge_after: TimeDelta, now: DateTime<Utc>, zone: Tz) -> Self {
        Self { judge_after, now, zone, entries: BTreeMap::new(), tokens: 0 }
    }

    /// `runs` are read only for a lead without a snapshot. A lead that is added again replaces itself.
    pub fn add(&mut self, lead: StudyLead, runs: impl Iterator<Item = StoredRun>) {
        let StudyLead { subject_ref, outcome, outcome_at, snapshot } = lead;
        let sighting = match snapshot {
            Some(snapshot) => Some(Sighting { began: first_message_at(&snapshot), snapshot, ai_score: None }),
            None => self.choose(runs),
        };
        let outcome = match outcome {
            LeadOutcome::Converted => Outcome::Converted,
            LeadOutcome::Lost => Outcome::Lost,
            LeadOutcome::Open => Outcome::Open,
        };
        let converted_at =
            outcome_at.filter(|_| outcome == Outcome::Converted).map(|it| it.end_in(self.zone));
        let began = sighting.as_ref().and_then(|it| it.began);
        let time_to_convert = converted_at.zip(began).map(|(end, began)| end - began);
        let judged = sighting.ok_or(Exclusion::NoSnapshot).and_then(|it| self.judge(it, outcome, outcome_at));
        self.entries.insert(subject_ref, Entry { judged, time_to_convert });
    }

    /// Reads one lead a line.
    pub fn add_lines(&mut self, file: &File, on_progress: impl Fn(u64, u64)) -> Result<(), Error> {
        lines::for_each(file, on_progress, |_, line| {
            if !line.trim_ascii_start().starts_with(b"{") {
                return Err(Error::NotLines);
            }
            let lead =
                StudyLead::parse(line).map_err(|faults| Error::InvalidRequest(list_faults(&faults)))?;
            self.add(lead, std::iter::empty());
            match self.entries.len() > MAX_STUDY_LEADS as usize {
                true => Err(Error::TooManyLines(MAX_STUDY_LEADS)),
                false => Ok(()),
            }
        })
    }

    /// Returns the last run until the judging age, or else the first one of all.
    fn choose(&mut self, runs: impl Iterator<Item = StoredRun>) -> Option<Sighting> {
        let mut chosen: Option<Sighting> = None;
        for StoredRun { snapshot, ai_score, tokens, .. } in runs {
            self.tokens += tokens;
            let time = snapshot.captured_at;
            let earlier = chosen.as_ref().and_then(|it| it.began);
            let began = first_message_at(&snapshot).into_iter().chain(earlier).fold(time, DateTime::min);
            let judged_at = began + self.judge_after;
            chosen = Some(match chosen {
                None => Sighting { snapshot, began: Some(began), ai_score },
                Some(old) => {
                    let (old_time, began) = (old.snapshot.captured_at, Some(began));
                    if old_time > judged_at && time < old_time {
                        Sighting { snapshot, began, ai_score }
                    } else if time == old_time || (old_time..=judged_at).contains(&time) {
                        // A live run has no AI score, so the lead keeps the one that it had.
                        Sighting { snapshot, began, ai_score: ai_score.or(old.ai_score) }
                    } else {
                        Sighting { began, ..old }
                    }
                }
            });
        }
        chosen
    }

    fn judge(
        &self,
        Sighting { mut snapshot, began, ai_score }: Sighting,
        outcome: Outcome,
        outcome_at: Option<Moment>,
    ) -> Result<(Lead, Option<Score>), Exclusion> {
        let Some(began) = began else { return Ok((Lead { snapshot, outcome, created_at: None }, ai_score)) };
        let judged_at = began + self.judge_after;
        if outcome_at.is_some_and(|it| it.cmp_in(Moment::Instant(judged_at), self.zone).is_le()) {
            return Err(Exclusion::DecidedEarly);
        }
        if judged_at > self.now {
            return Err(Exclusion::TooYoung);
        }
        let was_whole = snapshot.messages().all(|message| message.sent_at <= judged_at);
        rewind(&mut snapshot, judged_at)?;
        Ok((Lead { snapshot, outcome, created_at: Some(began) }, ai_score.filter(|_| was_whole)))
    }

    /// Values are read by the options of `config`.
    pub fn finish(self, config: &ScoringConfig) -> Cohort {
        let mut times: Vec<TimeDelta> = self.entries.values().filter_map(|it| it.time_to_convert).collect();
        times.sort_unstable();
        let patience = times.get(((PATIENCE * times.len() as f64).ceil() as usize).saturating_sub(1));
        let mut left_out = BTreeMap::new();
        let mut leave_out = |exclusion| *left_out.entry(exclusion).or_default() += 1;
        let judged = self.entries.into_values().filter_map(|it| it.judged.map_err(&mut leave_out).ok());
        let (mut leads, all_ai_scores): (Vec<Lead>, Vec<Option<Score>>) = judged.unzip();

        let is_given_up = |lead: &Lead| {
            let age = self.now - lead.created_at.unwrap_or(lead.snapshot.captured_at);
            lead.outcome == Outcome::Open && patience.is_some_and(|&patience| age > patience)
        };
        let settled = |lead: &Lead| if is_given_up(lead) { Outcome::Lost } else { lead.outcome };
        let dated = leads.iter().filter_map(|lead| Some((lead.created_at?, settled(lead))));
        let too_young = maturity::first_too_young(dated.collect());
        let (mut ai_scores, mut open_counted_as_lost) = (Vec::new(), 0);
        for (lead, ai_score) in leads.iter_mut().zip(all_ai_scores) {
            lead.outcome = match settled(lead) {
                Outcome::Open => {
                    leave_out(Exclusion::StillOpen);
                    Outcome::Open
                }
                // Of young leads only the quick ones are decided. They still show what a new lead looks like.
                _ if lead.created_at.zip(too_young).is_some_and(|(own, first)| own >= first) => {
                    leave_out(Exclusion::TooYoung);
                    Outcome::Open
                }
                outcome => {
                    open_counted_as_lost += u64::from(outcome != lead.outcome);
                    ai_scores.push(ai_score);
                    outcome
                }
            };
        }
        let notes = left_out.iter().map(|(&exclusion, &leads)| Note::Excluded(exclusion, leads));
        let of_open = (open_counted_as_lost > 0).then_some(Note::OpenCountedAsLost(open_counted_as_lost));
        let judged = Judged::AfterFirstMessage(self.judge_after);
        let origin = Origin { judged, outcomes: Vec::new(), notes: notes.chain(of_open).collect() };
        let history = History { are_all_old_enough: true, ..History::new(leads, config) };
        Cohort { history, ai_scores, tokens: self.tokens, left_out, open_counted_as_lost, origin }
    }
}

pub(super) fn first_message_at(snapshot: &Snapshot) -> Option<DateTime<Utc>> {
    snapshot.messages().map(|message| message.sent_at).chain(snapshot.activity.first_lead_message_at).min()
}

/// Makes the snapshot what it would have been at `time`, as far as rules can tell.
pub(super) fn rewind(snapshot: &mut Snapshot, time: DateTime<Utc>) -> Result<(), Exclusion> {
    if snapshot.captured_at > time {
        let first_given =
            snapshot.messages().filter(|it| it.sender == Sender::Lead).map(|it| it.sent_at).min();
        // A caller may give the stated time with another precision than that of the message.
        let lacks = |stated| first_given.is_none_or(|given| given - stated > TimeDelta::seconds(1));
        if snapshot.activity.first_lead_message_at.is_some_and(|stated| stated <= time && lacks(stated)) {
            return Err(Exclusion::BeginningMissing);
        }
        snapshot.activity = StatedActivity::default();
        snapshot
            .conversations
            .iter_mut()
            .for_each(|it| it.messages.retain(|message| message.sent_at <= time));
        snapshot.conversations.retain(|conversation| !conversation.messages.is_empty());
    }
    snapshot.captured_at = time;
    for conversation in &mut snapshot.conversations {
        conversation.messages.shrink_to_fit();
        // No rule reads what staff wrote, and it is most of the bytes.
        conversation
            .messages
            .iter_mut()
            .filter(|it| it.sender != Sender::Lead)
            .for_each(|it| it.content = None);
    }
    Ok(())
}
