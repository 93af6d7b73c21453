//! `leadscore suggest`.

use std::path::PathBuf;

use analysis::{
    file,
    history::{Choices, Export, ExportOptions, Intake, Purpose},
    suggest::{self, Plan, Suggestion, Tz},
    view::{self, Subject},
};
use anyhow::{Context, ensure};
use chrono::Utc;
use clap::{Args, value_parser};
use domain::{request::MAX_RULES, rules::ScoringConfig, values::notation::Locale};

use super::{bar::Bar, files, options::SheetArgs, outcomes::OutcomeArgs, report::ReportArgs, runs::RunsArgs};
use crate::{cli::output::Output, input};

#[derive(Args)]
#[command(mut_arg("outcome", |it| it.required(false)))]
pub struct Suggest {
    /// A CSV or .xlsx export with one lead a row or, without --outcome, a study's leads as JSON Lines; - is standard input
    file: PathBuf,
    /// Where to write the scoring_config
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A scoring_config to start from. Its points move only as far as the leads justify
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    outcome: Option<OutcomeArgs>,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    exported: RunsArgs,
    /// A column not to learn from, such as one that a new lead does not have yet. May be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// A column to learn from although it would be left out. Of free text, its phrases are learned. May be repeated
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
        let leads = || [&self.file].into_iter().chain(&self.exported.runs);
        files::refuse_overwriting("--out", Some(&self.out), leads().map(PathBuf::as_path))?;
        let others = leads().chain([&self.out]).chain(&self.rules).map(PathBuf::as_path);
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
            outcome: self.outcome.as_ref().map(|it| it.outcome.clone()),
            runs: self.exported.runs.as_deref().map(files::name),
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
            None => suggest::no_rules(),
        };
        start.locale = self.locale.or(start.locale);
        start.timezone = self.timezone.unwrap_or(start.timezone);
        Ok(start)
    }

    fn learn(&self, plan: &Plan) -> anyhow::Result<Suggestion> {
        let Some(outcome) = &self.outcome else { return self.learn_from_lines(plan) };
        let (sheet, notation) = ((&*self.file, &self.sheet), plan.start.notation());
        let of_runs = self.exported.with_runs(sheet, outcome.column()?, notation, |runs, options, bar| {
            let (history, origin) = runs.history(options, &plan.start)?;
            suggest::from_history(&history, origin, plan, &|share| bar.show("Learning", share))
        })?;
        of_runs.map_or_else(|| self.learn_from_export(outcome, plan), Ok)
    }

    fn learn_from_export(&self, outcome: &OutcomeArgs, plan: &Plan) -> anyhow::Result<Suggestion> {
        ensure!(
            self.exported.judge_after.is_none(),
            "a sheet shows leads as they are today, so --judge-after needs --runs"
        );
        let options = ExportOptions { outcome: outcome.column()?, as_of: self.sheet.as_of, now: Utc::now() };
        let sheet = self.sheet.open(&self.file, &[&options.outcome.name])?;
        let bar = Bar::new();
        Export::read(sheet, &options, &plan.start, Purpose::Learning)
            .and_then(|export| suggest::from_export(export, plan, &|share| bar.show("Learning", share)))
            .map_err(files::fault_in(&self.file))
    }

    fn learn_from_lines(&self, plan: &Plan) -> anyhow::Result<Suggestion> {
        let file = file::open_seekable(&self.file).with_context(|| input::cannot_read(&self.file))?;
        let now = self.sheet.as_of(plan.start.notation()).time;
        let (mut intake, bar) =
            (Intake::new(self.exported.judging_age(), now, plan.start.timezone), Bar::new());
        let read = intake.add_lines(&file, |done, length| bar.show("Reading", done as f64 / length as f64));
        let learn = |()| {
            let cohort = intake.finish(&plan.start);
            suggest::from_history(&cohort.history, cohort.origin, plan, &|share| bar.show("Learning", share))
        };
        read.and_then(learn).map_err(files::fault_in(&self.file))
    }
}

fn parse_locale(name: &str) -> Result<Locale, &'static str> {
    name.parse().map_err(|_| "expected vi, en-US or en-GB")
}

fn parse_timezone(name: &str) -> Result<Tz, &'static str> {
    name.parse().map_err(|_| "expected an IANA time zone, such as Asia/Ho_Chi_Minh")
}
