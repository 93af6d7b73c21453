//! `leadscore backtest`.

use std::path::{Path, PathBuf};

use analysis::{
    file,
    history::{Export, ExportOptions, KnownLeads, Purpose, Runs, RunsOptions},
    measure::{self, Report, rule_columns},
    view::Subject,
};
use anyhow::{Context, bail};
use chrono::{TimeDelta, Utc};
use clap::Args;
use domain::rules::ScoringConfig;

use super::{bar::Bar, files, options::SheetArgs, outcomes::OutcomeArgs, report::ReportArgs};
use crate::{cli::output::Output, input};

const MAX_JUDGING_AGE: TimeDelta = TimeDelta::days(365);

#[derive(Args)]
pub struct Backtest {
    /// A CSV or .xlsx export with one lead a row; - is standard input
    file: PathBuf,
    /// A JSON file that holds a scoring_config. Its rules read a column as lead_profile.<header>
    #[arg(long, value_name = "FILE", required_unless_present = "runs")]
    rules: Option<PathBuf>,
    /// Another scoring_config, to see which of the two is better and whether that is beyond chance
    #[arg(long, value_name = "FILE", requires = "rules")]
    against: Option<PathBuf>,
    #[command(flatten)]
    outcome: OutcomeArgs,
    #[command(flatten)]
    sheet: SheetArgs,
    /// Measure the scores of the runs in this file from export-runs. With --rules, score their snapshots anew
    #[arg(long, value_name = "FILE", requires = "id", conflicts_with = "as_of")]
    runs: Option<PathBuf>,
    /// The column that holds each lead's subject_ref
    #[arg(long, value_name = "COLUMN", requires = "runs")]
    id: Option<String>,
    /// Judge each lead by its last run until this long after its first, such as 6h or 3d [default: 1d]
    #[arg(long, value_name = "DURATION", requires = "runs", value_parser = parse_age)]
    judge_after: Option<TimeDelta>,
    /// The column that says when a lead was won or lost. Leads decided before they are judged are left out
    #[arg(long, value_name = "COLUMN", requires = "runs")]
    outcome_date: Option<String>,
    #[command(flatten)]
    report: ReportArgs,
}

impl Backtest {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        let inputs = [&self.rules, &self.against, &self.runs].into_iter().flatten().chain([&self.file]);
        files::refuse_overwriting("--html", self.report.html.as_deref(), inputs.map(PathBuf::as_path))?;
        let config = self.rules.as_deref().map(files::read_rules).transpose()?;
        let against = self.against.as_deref().map(files::read_rules).transpose()?;
        let report = match (self.runs.as_deref().zip(self.id.as_deref()), &config) {
            (Some((runs, id)), config) => self.measure_runs(runs, id, config.as_ref(), against.as_ref())?,
            (None, Some(config)) => self.measure_export(config, against.as_ref())?,
            (None, None) => bail!("expected --rules, or --runs with --id"),
        };
        let rules = self.rules.as_deref().zip(config);
        let subject = Subject {
            source: files::name(&self.file),
            outcome: Some(self.outcome.outcome.clone()),
            runs: self.runs.as_deref().map(files::name),
            rules: rules.map(|(path, config)| format!("{} ({})", files::name(path), config.version.as_str())),
            against: self.against.as_deref().map(files::name),
            ..Subject::default()
        };
        self.report.show(&report, &subject, output)
    }

    fn measure_export(
        &self,
        config: &ScoringConfig,
        against: Option<&ScoringConfig>,
    ) -> anyhow::Result<Report> {
        let options =
            ExportOptions { outcome: self.outcome.column()?, as_of: self.sheet.as_of, now: Utc::now() };
        let read = [config].into_iter().chain(against).flat_map(rule_columns);
        let columns: Vec<&str> = read.chain([options.outcome.name.as_str()]).collect();
        let sheet = self.sheet.open(&self.file, &columns)?;
        Export::read(sheet, &options, config, Purpose::Backtest(&columns))
            .and_then(|mut export| measure::export(&mut export, config, against))
            .map_err(files::fault_in(&self.file))
    }

    fn measure_runs(
        &self,
        path: &Path,
        id: &str,
        config: Option<&ScoringConfig>,
        against: Option<&ScoringConfig>,
    ) -> anyhow::Result<Report> {
        let options = RunsOptions {
            id: id.to_owned(),
            outcome: self.outcome.column()?,
            outcome_date: self.outcome_date.clone(),
            judge_after: self.judge_after.unwrap_or(TimeDelta::days(1)),
            notation: config.map(ScoringConfig::notation).unwrap_or_default(),
        };
        let file = file::open_seekable(path).with_context(|| input::cannot_read(path))?;
        let known = KnownLeads::read(&mut self.sheet.open(&self.file, &options.columns())?, &options)
            .map_err(files::fault_in(&self.file))?;
        let bar = Bar::new();
        let on_progress = |task, done: u64, length: u64| bar.show(task, done as f64 / length as f64);
        let mut runs = Runs::join(&file, known, &options, &on_progress).map_err(files::fault_in(path))?;
        let Some(config) = config else { return Ok(measure::stored_scores(&runs)) };
        let origin = runs.origin.clone();
        measure::rules(&mut runs, config, against, origin).map_err(files::fault_in(path))
    }
}

fn parse_age(text: &str) -> Result<TimeDelta, &'static str> {
    let age = humantime::parse_duration(text).ok().and_then(|age| TimeDelta::from_std(age).ok());
    age.filter(|&age| age <= MAX_JUDGING_AGE).ok_or("expected a duration of up to a year, such as 6h or 3d")
}
