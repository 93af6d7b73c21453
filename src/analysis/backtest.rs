//! `leadscore backtest`.

use std::path::{Path, PathBuf};

use analysis::{
    backtest::{self, Plan},
    file,
    runs::{Join, RunsPlan},
    view::{Document, Subject},
};
use anyhow::{Context, bail};
use clap::Args;
use domain::rules::ScoringConfig;

use super::{
    files,
    options::{OutcomeArgs, SheetArgs},
};
use crate::{cli::output::Output, input};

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
    /// Take each lead's last run before the date in this column, and not its first
    #[arg(long, value_name = "COLUMN", requires = "runs")]
    outcome_date: Option<String>,
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Backtest {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        let inputs = [&self.rules, &self.against, &self.runs].into_iter().flatten().chain([&self.file]);
        files::refuse_overwriting("--html", self.html.as_deref(), inputs.map(PathBuf::as_path))?;
        let config = self.rules.as_deref().map(files::read_rules).transpose()?;
        let against = self.against.as_deref().map(files::read_rules).transpose()?;
        match (self.runs.as_deref().zip(self.id.clone()), config) {
            (Some((runs, id)), config) => {
                let plan = RunsPlan {
                    id,
                    outcome: self.outcome.column()?,
                    outcome_date: self.outcome_date.clone(),
                    config,
                    against,
                };
                self.measure_runs(runs, &plan, output)
            }
            (None, Some(config)) => {
                let plan = Plan {
                    outcome: self.outcome.column()?,
                    as_of: self.sheet.as_of(config.notation()),
                    config,
                    against,
                };
                self.measure_rules(&plan, output)
            }
            (None, None) => bail!("expected --rules, or --runs with --id"),
        }
    }

    fn measure_rules(&self, plan: &Plan, output: Output) -> anyhow::Result<()> {
        let mut sheet = self.sheet.open(&self.file, &plan.columns())?;
        let report = backtest::measure(&mut sheet, plan).map_err(files::fault_in(&self.file))?;
        let subject = self.subject(Some(&plan.config), [self.sheet.as_of_fact(plan.config.notation())]);
        files::show(&report, &Document::of_backtest(subject, &report), self.html.as_deref(), output)
    }

    fn measure_runs(&self, runs: &Path, plan: &RunsPlan, output: Output) -> anyhow::Result<()> {
        let runs_file = file::open_seekable(runs).with_context(|| input::cannot_read(runs))?;
        let mut sheet = self.sheet.open(&self.file, &plan.columns())?;
        let join = Join::new(&mut sheet, plan).map_err(files::fault_in(&self.file))?;
        let report = join.measure(&runs_file).map_err(files::fault_in(runs))?;
        let chosen = match &plan.outcome_date {
            Some(column) => format!("each lead's last run before {column}"),
            None => "each lead's first run".into(),
        };
        let subject = self.subject(plan.config.as_ref(), [("Runs", files::name(runs)), ("As of", chosen)]);
        files::show(&report, &Document::of_runs(subject, &report), self.html.as_deref(), output)
    }

    fn subject(
        &self,
        config: Option<&ScoringConfig>,
        more: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Subject {
        let rules = self.rules.as_deref().zip(config).map(|(path, config)| {
            ("Rules", format!("{}, version {}", files::name(path), config.version.as_str()))
        });
        let against = self.against.as_deref().map(|path| ("Against", files::name(path)));
        let facts = [("File", files::name(&self.file)), self.outcome.fact()]
            .into_iter()
            .chain(more)
            .chain(rules)
            .chain(against);
        Subject { title: format!("Backtest of {}", files::name(&self.file)), facts: facts.collect() }
    }
}
