//! The options that join a sheet's outcomes to exported runs.

use std::path::{Path, PathBuf};

use analysis::{
    Error, file,
    history::{KnownLeads, OutcomeColumn, Runs, RunsOptions},
};
use anyhow::Context;
use chrono::TimeDelta;
use clap::Args;
use domain::{request::study::DEFAULT_JUDGE_AFTER_HOURS, values::notation::Notation};

use super::{bar::Bar, files, options::SheetArgs};
use crate::input;

const MAX_JUDGING_AGE: TimeDelta = TimeDelta::days(365);

#[derive(Args)]
pub struct RunsArgs {
    /// Take each lead's chats, profile and scores from this file of export-runs, and only its outcome from the sheet
    #[arg(long, value_name = "FILE", requires_all = ["id", "outcome"], conflicts_with = "as_of")]
    pub runs: Option<PathBuf>,
    /// The column that holds each lead's subject_ref
    #[arg(long, value_name = "COLUMN", requires = "runs")]
    id: Option<String>,
    /// Judge each lead as it was this long after it came, such as 6h or 3d [default: 1d]
    #[arg(long, value_name = "DURATION", value_parser = parse_age)]
    pub judge_after: Option<TimeDelta>,
    /// The column that says when a lead was won or lost. Leads decided before they are judged are left out
    #[arg(long, value_name = "COLUMN", requires = "runs")]
    outcome_date: Option<String>,
}

impl RunsArgs {
    pub fn judging_age(&self) -> TimeDelta {
        self.judge_after.unwrap_or(TimeDelta::hours(DEFAULT_JUDGE_AFTER_HOURS.into()))
    }

    /// Hands `work` the runs of the leads in `outcomes`. Returns `None` if no runs were given.
    pub fn with_runs<T>(
        &self,
        (outcomes, sheet): (&Path, &SheetArgs),
        outcome: OutcomeColumn,
        notation: Notation,
        work: impl FnOnce(Runs, &RunsOptions, &Bar) -> Result<T, Error>,
    ) -> anyhow::Result<Option<T>> {
        let Some((path, id)) = self.runs.as_deref().zip(self.id.clone()) else { return Ok(None) };
        let (outcome_date, judge_after) = (self.outcome_date.clone(), self.judging_age());
        let options = RunsOptions { id, outcome, outcome_date, judge_after, notation };
        let file = file::open_seekable(path).with_context(|| input::cannot_read(path))?;
        let known = KnownLeads::read(&mut sheet.open(outcomes, &options.columns())?, &options)
            .map_err(files::fault_in(outcomes))?;
        let bar = Bar::new();
        let on_progress = |task, done: u64, length: u64| bar.show(task, done as f64 / length as f64);
        let runs = Runs::join(&file, known, &options, &on_progress);
        runs.and_then(|runs| work(runs, &options, &bar)).map(Some).map_err(files::fault_in(path))
    }
}

fn parse_age(text: &str) -> Result<TimeDelta, &'static str> {
    let age = humantime::parse_duration(text).ok().and_then(|age| TimeDelta::from_std(age).ok());
    age.filter(|&age| age <= MAX_JUDGING_AGE).ok_or("expected a duration of up to a year, such as 6h or 3d")
}
