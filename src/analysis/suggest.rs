//! `leadscore suggest`.

use std::path::PathBuf;

use analysis::{
    history::{Choices, Export, ExportOptions, Purpose},
    suggest::{self, Plan, Suggestion, Tz},
    view::{self, Subject},
};
use anyhow::ensure;
use chrono::Utc;
use clap::{Args, value_parser};
use domain::{
    request::MAX_RULES,
    rules::ScoringConfig,
    values::{notation::Locale, score::Score},
};

use super::{bar::Bar, files, options::SheetArgs, outcomes::OutcomeArgs, report::ReportArgs};
use crate::cli::output::Output;

#[derive(Args)]
pub struct Suggest {
    /// A CSV or .xlsx export with one lead a row; - is standard input
    file: PathBuf,
    /// Where to write the scoring_config
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A scoring_config to start from. Its points move only as far as the leads justify
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    outcome: OutcomeArgs,
    #[command(flatten)]
    sheet: SheetArgs,
    /// A column not to learn from, such as one that a new lead does not have yet. May be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// A column to learn from although it would be left out. May be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    /// The most rules to write, starting rules included. Few leads get fewer
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = value_parser!(u16).range(1..=MAX_RULES as i64))]
    max_rules: u16,
    /// How the file writes dates and amounts: vi, en-US or en-GB. It becomes the locale of the rules
    #[arg(long, value_name = "NAME", value_parser = parse_locale)]
    locale: Option<Locale>,
    /// The time zone of the rules, such as Asia/Ho_Chi_Minh [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = parse_timezone)]
    timezone: Option<Tz>,
    #[command(flatten)]
    report: ReportArgs,
}

impl Suggest {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        files::refuse_overwriting("--out", Some(&self.out), [&*self.file])?;
        let others = [&self.file, &self.out].into_iter().chain(&self.rules).map(PathBuf::as_path);
        files::refuse_overwriting("--html", self.report.html.as_deref(), others)?;
        let choices = Choices { ignore: self.ignore.clone(), keep: self.keep.clone() };
        let plan = Plan { start: self.start()?, choices, max_rules: self.max_rules.into() };
        let Suggestion { config, report } = self.learn(&plan)?;

        let would_lose_rules =
            config.rules().is_empty() && self.out.is_file() && self.out.metadata()?.len() > 0;
        if !would_lose_rules {
            files::write_rules(
                &self.out,
                &view::with_descriptions(&config, &plan.start, self.report.language),
            )?;
        }
        let subject = Subject {
            source: files::name(&self.file),
            outcome: Some(self.outcome.outcome.clone()),
            rules: self.rules.as_deref().map(files::name),
            written_to: (!would_lose_rules).then(|| files::name(&self.out)),
            keep_option: Some("--keep"),
            ..Subject::default()
        };
        self.report.show(&report, &subject, output)?;
        ensure!(!would_lose_rules, "no rules were found, so {} is left as it was", self.out.display());
        Ok(())
    }

    fn start(&self) -> anyhow::Result<ScoringConfig> {
        let mut start = match &self.rules {
            Some(path) => files::read_rules(path)?,
            None => {
                let mut empty = ScoringConfig::empty(&"suggested".parse()?);
                empty.base_score = Score::clamped(50);
                empty
            }
        };
        start.locale = self.locale.or(start.locale);
        start.timezone = self.timezone.unwrap_or(start.timezone);
        Ok(start)
    }

    fn learn(&self, plan: &Plan) -> anyhow::Result<Suggestion> {
        let options =
            ExportOptions { outcome: self.outcome.column()?, as_of: self.sheet.as_of, now: Utc::now() };
        let sheet = self.sheet.open(&self.file, &[&options.outcome.name])?;
        let bar = Bar::new();
        Export::read(sheet, &options, &plan.start, Purpose::Learning)
            .and_then(|export| suggest::from_export(export, plan, &|share| bar.show("Learning", share)))
            .map_err(files::fault_in(&self.file))
    }
}

fn parse_locale(name: &str) -> Result<Locale, &'static str> {
    name.parse().map_err(|_| "expected vi, en-US or en-GB")
}

fn parse_timezone(name: &str) -> Result<Tz, &'static str> {
    name.parse().map_err(|_| "expected an IANA time zone, such as Asia/Ho_Chi_Minh")
}
