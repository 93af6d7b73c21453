//! Runs from `export-runs`, joined to the outcomes in a CRM's export.
//!
//! Every lead is judged at one age, by its last completed run until then. A first run has seen only a greeting. And
//! judging buyers at their sale, and the others at the end, would give an AUC of 1 from noise.

mod leads;
pub(super) mod lines;

use std::fs::File;

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use domain::{
    lead::Snapshot,
    rules::ScoringConfig,
    run::RunStatus,
    values::{moment::Moment, notation::Notation},
};

use self::lines::ExportedRun;
pub use self::{leads::KnownLeads, lines::StoredScores};
use super::{
    Exclusion, History, Judged, Lead, Note, Origin, Outcome, OutcomeColumn, Scorable, Scored, cohort,
    identity, maturity, sample::Sample, score_snapshot,
};
use crate::{Error, statistics::Tally, words::excerpt};

/// The memory for the sampled leads of each outcome.
const LEARNING_BYTES: usize = 96 << 20;

pub struct RunsOptions {
    /// The column that holds each lead's `subject_ref`.
    pub id: String,
    pub outcome: OutcomeColumn,
    /// The column that says when the outcome was reached.
    pub outcome_date: Option<String>,
    /// How long after its first run a lead is judged.
    pub judge_after: TimeDelta,
    pub notation: Notation,
}

impl RunsOptions {
    /// The names of the columns that it reads.
    pub fn columns(&self) -> Vec<&str> {
        [&self.id, &self.outcome.name].into_iter().chain(&self.outcome_date).map(String::as_str).collect()
    }
}

/// Is told a task's name, and how many of how many bytes are done.
type OnProgress<'a> = &'a dyn Fn(&'static str, u64, u64);

/// The one run by which each lead is judged.
pub struct Runs<'a> {
    file: &'a File,
    on_progress: OnProgress<'a>,
    /// The chosen runs are in the order of their lines.
    chosen: Vec<Chosen>,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub struct Chosen {
    line: u32,
    pub converted: bool,
    pub scores: StoredScores,
}

/// What is known of one lead's runs. Times are Unix seconds, since there may be millions of these.
#[derive(Clone, Copy)]
struct Seen {
    first: u32,
    account: u32,
    /// The time of the run that is chosen so far.
    latest: u32,
    chosen: Chosen,
    is_decided_early: bool,
}

fn seconds(time: DateTime<Utc>) -> u32 {
    time.timestamp().clamp(0, u32::MAX.into()) as u32
}

fn instant(seconds: u32) -> DateTime<Utc> {
    DateTime::UNIX_EPOCH + TimeDelta::seconds(seconds.into())
}

impl<'a> Runs<'a> {
    pub fn join(
        file: &'a File,
        known: KnownLeads,
        options: &RunsOptions,
        on_progress: OnProgress<'a>,
    ) -> Result<Self, Error> {
        let mut join = Join {
            seen: vec![None; known.leads.len()],
            known,
            judge_after: options.judge_after,
            end: 0,
            other_runs: 0,
            other_subject: None,
            is_in_order: true,
        };
        let pass = |join: &mut Join| {
            let on_progress = |done, length| on_progress("Reading runs", done, length);
            lines::for_each(file, on_progress, |line, text| join.add(line, lines::parse(text)?))
        };
        pass(&mut join)?;
        // Each lead's first run is known now, so one more pass settles a file that is not in the order of time.
        if !join.is_in_order {
            join.other_runs = 0;
            pass(&mut join)?;
        }
        let (mut chosen, origin) = join.finish(options.outcome_date.is_some())?;
        chosen.sort_unstable_by_key(|run| run.line);
        Ok(Self { file, on_progress, chosen, origin })
    }

    pub fn chosen(&self) -> &[Chosen] {
        &self.chosen
    }

    /// Returns the chosen runs as leads to learn from: all of them, or a sample of each outcome.
    pub fn history(&self, options: &RunsOptions, config: &ScoringConfig) -> Result<(History, Origin), Error> {
        let mut samples = [LEARNING_BYTES; 2].map(Sample::new);
        let (mut all, mut origin, mut incomplete) = (Tally::default(), self.origin.clone(), 0);
        self.for_each_snapshot(|run, mut snapshot| {
            // The first run of a lead that came before scoring began has seen weeks of its chat.
            let created_at = cohort::first_message_at(&snapshot);
            let judged_at = created_at.map_or(snapshot.captured_at, |began| began + options.judge_after);
            if cohort::rewind(&mut snapshot, judged_at).is_err() {
                incomplete += 1;
                return;
            }
            all.count(run.converted);
            samples[usize::from(run.converted)].offer(|| {
                let bytes = serde_json::to_vec(&snapshot).map_or(0, |json| json.len());
                let outcome = if run.converted { Outcome::Converted } else { Outcome::Lost };
                (Lead { snapshot, outcome, created_at }, size_of::<Lead>() + 2 * bytes)
            });
        })?;
        origin.judged = Judged::AfterFirstMessage(options.judge_after);
        origin
            .notes
            .extend((incomplete > 0).then_some(Note::Excluded(Exclusion::BeginningMissing, incomplete)));
        origin
            .notes
            .extend(options.outcome_date.is_none().then_some(Note::WithoutOutcomeDate(all.converted)));
        let sample = History::new(samples.into_iter().flat_map(Sample::into_items).collect(), config);
        Ok((History { all, are_all_old_enough: true, ..sample }, origin))
    }

    pub fn for_each_snapshot(&self, mut visit: impl FnMut(Chosen, Snapshot)) -> Result<(), Error> {
        let mut chosen = self.chosen.iter().peekable();
        let on_progress = |done, length| (self.on_progress)("Scoring", done, length);
        lines::for_each(self.file, on_progress, |line, text| {
            if let Some(&run) = chosen.next_if(|run| u64::from(run.line) == line) {
                visit(run, lines::parse_request(text)?.snapshot);
            }
            Ok(())
        })
    }
}

impl Scorable for Runs<'_> {
    fn score_each(&mut self, configs: &[&ScoringConfig], visit: &mut dyn FnMut(Scored)) -> Result<(), Error> {
        self.for_each_snapshot(|run, it| score_snapshot(&it, run.converted, Some(run.scores), configs, visit))
    }
}

struct Join {
    known: KnownLeads,
    /// There is an entry for each known lead.
    seen: Vec<Option<Seen>>,
    judge_after: TimeDelta,
    /// The time of the latest run of all.
    end: u32,
    /// The completed runs of leads that are not in the sheet, and the first such lead.
    other_runs: u64,
    other_subject: Option<String>,
    is_in_order: bool,
}

impl Join {
    fn add(&mut self, line: u64, exported: ExportedRun) -> Result<(), Error> {
        let time = seconds(exported.seen_at());
        let ExportedRun { request, run } = exported;
        self.end = self.end.max(time).max(seconds(run.created_at));
        let Some(scores) = run.result.filter(|_| run.status == RunStatus::Completed) else { return Ok(()) };
        let Some(position) = self.known.position(&run.subject_ref) else {
            self.other_runs += 1;
            self.other_subject.get_or_insert(run.subject_ref);
            return Ok(());
        };
        let lead = &self.known.leads[position];
        let chosen = Chosen { line: line as u32, converted: lead.outcome == Outcome::Converted, scores };
        let account = identity::key([run.account_id.as_str()].into_iter()).unwrap_or_default() as u32;
        let judged_at = |first: u32| instant(first) + self.judge_after;
        match &mut self.seen[position] {
            Some(seen) if seen.account != account => {
                return Err(Error::SeveralAccounts(excerpt(&run.subject_ref)));
            }
            Some(seen) if time >= seen.first => {
                if time > seen.latest && instant(time) <= judged_at(seen.first) {
                    (seen.latest, seen.chosen) = (time, chosen);
                }
            }
            seen => {
                self.is_in_order &= seen.is_none();
                let zone = request.scoring_config.timezone.and_then(|it| it.parse().ok()).unwrap_or(Tz::UTC);
                let is_early = |date: Moment| date.cmp_in(Moment::Instant(judged_at(time)), zone).is_le();
                let is_decided_early = lead.outcome_date.is_some_and(is_early);
                *seen = Some(Seen { first: time, account, latest: time, chosen, is_decided_early });
            }
        }
        Ok(())
    }

    fn finish(self, has_dates: bool) -> Result<(Vec<Chosen>, Origin), Error> {
        let joined =
            || self.known.leads.iter().zip(&self.seen).filter_map(|(lead, seen)| Some((lead, (*seen)?)));
        let decided = || joined().filter(|(lead, _)| lead.outcome != Outcome::Open);
        if decided().next().is_none() {
            return Err(Error::NothingJoined(self.other_subject.as_deref().map(excerpt)));
        }
        let in_time = || decided().filter(|(_, seen)| !seen.is_decided_early);
        let unripe =
            maturity::first_too_young(joined().map(|(it, seen)| (instant(seen.first), it.outcome)).collect());
        // The file does not say when it was written. If its last run is nearly as early as its first, that was later.
        let has_reached_age = |seen: &Seen| instant(seen.first) + self.judge_after <= instant(self.end);
        let knows_end = 2 * in_time().filter(|(_, seen)| has_reached_age(seen)).count() > in_time().count();
        let is_old_enough = |seen: &Seen| {
            (has_reached_age(seen) || !knows_end) && unripe.is_none_or(|first| instant(seen.first) < first)
        };
        let judged = || in_time().filter(|(_, seen)| is_old_enough(seen));
        let chosen: Vec<Chosen> = judged().map(|(_, seen)| seen.chosen).collect();
        if chosen.is_empty() {
            return Err(Error::AllDecidedEarly);
        }
        let all_decided = self.known.leads.iter().filter(|lead| lead.outcome != Outcome::Open).count();
        let undated =
            judged().filter(|(lead, seen)| has_dates && seen.chosen.converted && lead.outcome_date.is_none());
        let counts = [
            (all_decided - decided().count(), Note::WithoutRun as fn(u64) -> Note),
            (decided().count() - in_time().count(), Note::DecidedEarly),
            (in_time().count() - chosen.len(), Note::TooYoung),
            (undated.count(), Note::WithoutOutcomeDate),
            (self.other_runs as usize, Note::RunsOfOtherLeads),
        ];
        let counted = counts.into_iter().filter(|it| it.0 > 0).map(|(count, note)| note(count as u64));
        let notes = self.known.notes.into_iter().chain(counted).collect();
        Ok((chosen, Origin { judged: Judged::AtAge(self.judge_after), outcomes: self.known.outcomes, notes }))
    }
}

#[cfg(test)]
mod tests;
