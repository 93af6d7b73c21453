//! `leadscore suggest`.

use std::path::PathBuf;

use analysis::{
    suggest::{self, SuggestPlan, Tz},
    view::{Document, Subject},
};
use clap::{Args, value_parser};
use domain::{
    request::MAX_RULES,
    values::notation::{Locale, Notation},
};

use super::{
    files,
    options::{OutcomeArgs, SheetArgs},
};
use crate::cli::output::Output;

#[derive(Args)]
pub struct Suggest {
    /// A CSV or .xlsx export with one lead a row; - is standard input
    file: PathBuf,
    /// Where to write the scoring_config
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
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
    /// The most rules to write. Cross-validation may choose fewer
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = value_parser!(u16).range(1..=MAX_RULES as i64))]
    max_rules: u16,
    /// How the file writes dates and amounts: vi, en-US or en-GB. It becomes the locale of the rules
    #[arg(long, value_name = "NAME", value_parser = parse_locale)]
    locale: Option<Locale>,
    /// The time zone of the rules, such as Asia/Ho_Chi_Minh [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = parse_timezone)]
    timezone: Option<Tz>,
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Suggest {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        files::refuse_overwriting("--out", Some(&self.out), [&*self.file])?;
        files::refuse_overwriting("--html", self.html.as_deref(), [&*self.file, &*self.out])?;
        let notation = Notation {
            locale: self.locale,
            timezone: self.timezone.unwrap_or_default(),
            ..Notation::default()
        };
        let plan = SuggestPlan {
            outcome: self.outcome.column()?,
            as_of: self.sheet.as_of(notation),
            ignore: self.ignore,
            keep: self.keep,
            max_rules: self.max_rules.into(),
            notation,
        };
        let mut sheet = self.sheet.open(&self.file, &[&plan.outcome.name])?;
        let suggestion = suggest::suggest(&mut sheet, &plan).map_err(files::fault_in(&self.file))?;
        files::write(&self.out, &suggestion.config)?;

        let name = files::name(&self.file);
        let facts = vec![
            ("File", name.clone()),
            self.outcome.fact(),
            self.sheet.as_of_fact(notation),
            ("Rules written to", files::name(&self.out)),
        ];
        let subject = Subject { title: format!("Rules suggested from {name}"), facts };
        files::show(&suggestion, &Document::of_suggestion(subject, &suggestion), self.html.as_deref(), output)
    }
}

fn parse_locale(name: &str) -> Result<Locale, &'static str> {
    name.parse().map_err(|_| "expected vi, en-US or en-GB")
}

fn parse_timezone(name: &str) -> Result<Tz, &'static str> {
    name.parse().map_err(|_| "expected an IANA time zone, such as Asia/Ho_Chi_Minh")
}
