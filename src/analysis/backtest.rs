//! `leadscore backtest`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use analysis::{
    backtest::{OutcomeColumn, Plan, Report, export},
    view::{html, terminal},
};
use anyhow::{Context, anyhow, ensure};
use chrono::Utc;
use clap::Args;
use domain::{rules::ScoringConfig, values::moment::Moment};
use encoding_rs::Encoding;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    cli::output::{Output, plain},
    input,
};

/// A smaller file is done before a progress bar could be read.
const LONG_FILE_BYTES: u64 = 4 << 20;

#[derive(Args)]
pub struct Backtest {
    /// A CSV export with one lead a row; - is standard input
    file: PathBuf,
    /// A JSON file that holds a scoring_config. Its rules read a column as lead_profile.<header>
    #[arg(long, value_name = "FILE")]
    rules: PathBuf,
    /// The column that says whether a lead converted: yes/no, true/false, 1/0 or có/không
    #[arg(long, value_name = "COLUMN")]
    outcome: String,
    /// The outcome that means converted, where it is no yes or no. May be repeated
    #[arg(long, value_name = "VALUE")]
    positive: Vec<String>,
    /// Measure ages from this RFC 3339 time, or from the end of this day (YYYY-MM-DD) [default: now]
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    as_of: Option<Moment>,
    /// The export's encoding, such as windows-1258, where it has no BOM [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Also write a self-contained report with a gains chart
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Backtest {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        if let Some(page) = &self.html {
            let is_input = is_same_file(page, &self.file) || is_same_file(page, &self.rules);
            ensure!(!is_input, "--html would overwrite {}; name another file", page.display());
        }
        let report = self.measure(&self.plan()?)?;
        if let Some(page) = &self.html {
            let export = self.file.file_name().unwrap_or_default().to_string_lossy();
            fs::write(page, html::render(&report, &export)?)
                .with_context(|| format!("cannot write {}", page.display()))?;
        }
        output.show(&report, |report| terminal::render(report, plain))
    }

    fn plan(&self) -> anyhow::Result<Plan> {
        let config = ScoringConfig::parse(&input::read(&self.rules)?).map_err(|faults| {
            anyhow!("{} is no valid scoring_config: {}", self.rules.display(), input::list_faults(&faults))
        })?;
        Ok(Plan {
            outcome: OutcomeColumn::new(&self.outcome, &self.positive),
            as_of: self.as_of.map_or_else(Utc::now, |as_of| as_of.end_in(config.timezone)),
            as_of_was_chosen: self.as_of.is_some(),
            config,
        })
    }

    fn measure(&self, plan: &Plan) -> anyhow::Result<Report> {
        let progress = progress_bar(&self.file)?;
        let text = input::decode(progress.wrap_read(input::open(&self.file)?), self.encoding);
        let measured = export::measure(text, plan).with_context(|| self.file.display().to_string())?;
        progress.finish_and_clear();
        for note in measured.notes {
            eprintln!("note: {note}");
        }
        Ok(measured.report)
    }
}

/// It draws only where standard error is a terminal.
fn progress_bar(file: &Path) -> anyhow::Result<ProgressBar> {
    let bytes = fs::metadata(file).map_or(0, |metadata| metadata.len());
    let bar = if bytes < LONG_FILE_BYTES { ProgressBar::hidden() } else { ProgressBar::new(bytes) };
    let style = ProgressStyle::with_template("Scoring {wide_bar} {percent}%, {eta} left")?;
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

fn parse_moment(text: &str) -> Result<Moment, &'static str> {
    Moment::parse(text.trim())
        .ok_or("expected a day such as 2026-09-30, or a time such as 2026-09-30T08:00:00Z")
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("expected a name such as windows-1252 or utf-16le")
}
