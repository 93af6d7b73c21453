//! `leadscore backtest`.

use std::path::PathBuf;

use analysis::{
    history::{Export, ExportOptions, Purpose},
    measure::{self, Report, rule_columns},
    view::Subject,
};
use anyhow::bail;
use chrono::Utc;
use clap::Args;
use domain::rules::ScoringConfig;

use super::{files, options::SheetArgs, outcomes::OutcomeArgs, report::ReportArgs, runs::RunsArgs};
use crate::cli::output::Output;

#[derive(Args)]
#[command(mut_arg("judge_after", |it| it.requires("runs")))]
pub struct Backtest {
    /// A CSV or .xlsx export with one lead a row; - is standard input
    file: PathBuf,
    /// A JSON file that holds a scoring_config. Its rules read a column as lead_profile.<header>, or score the runs anew
    #[arg(long, value_name = "FILE", required_unless_present = "runs")]
    rules: Option<PathBuf>,
    /// Another scoring_config, to see which of the two is better and whether that is beyond chance
    #[arg(long, value_name = "FILE", requires = "rules")]
    against: Option<PathBuf>,
    #[command(flatten)]
    outcome: OutcomeArgs,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    exported: RunsArgs,
    #[command(flatten)]
    report: ReportArgs,
}

impl Backtest {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        let inputs =
            [&self.rules, &self.against, &self.exported.runs].into_iter().flatten().chain([&self.file]);
        files::refuse_overwriting("--html", self.report.html.as_deref(), inputs.map(PathBuf::as_path))?;
        let config = self.rules.as_deref().map(files::read_rules).transpose()?;
        let against = self.against.as_deref().map(files::read_rules).transpose()?;
        let report = match (self.measure_runs(config.as_ref(), against.as_ref())?, &config) {
            (Some(report), _) => report,
            (None, Some(config)) => self.measure_export(config, against.as_ref())?,
            (None, None) => bail!("expected --rules, or --runs with --id"),
        };
        let rules = self.rules.as_deref().zip(config);
        let subject = Subject {
            source: files::name(&self.file),
            outcome: Some(self.outcome.outcome.clone()),
            runs: self.exported.runs.as_deref().map(files::name),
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
        config: Option<&ScoringConfig>,
        against: Option<&ScoringConfig>,
    ) -> anyhow::Result<Option<Report>> {
        let notation = config.map(ScoringConfig::notation).unwrap_or_default();
        self.exported.with_runs(
            (&self.file, &self.sheet),
            self.outcome.column()?,
            notation,
            |mut runs, _, _| {
                let Some(config) = config else { return Ok(measure::stored_scores(&runs)) };
                let origin = runs.origin.clone();
                measure::rules(&mut runs, config, against, origin)
            },
        )
    }
}
