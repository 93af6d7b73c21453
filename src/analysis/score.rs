//! `leadscore score`: the daemon's rules, run on a sheet or on whole requests.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use analysis::{
    file::{self, Replacement},
    measure::rule_columns,
    score::{self, Requests},
};
use anyhow::{Context, anyhow, bail, ensure};
use clap::Args;
use domain::{
    ai::{AiErrorCode, AiFailure},
    request::ScoringRequest,
    rules,
    run::{blend, result::RunResult},
    values::ids::{AccountId, RequestId, SubjectRef},
};
use serde::Serialize;
use wording::{Language, say};

use super::{bar::Bar, files, options::SheetArgs};
use crate::{
    cli::{
        output::{Output, plain},
        result_view,
    },
    input,
};

#[derive(Args)]
pub struct Score {
    /// With --rules, a CSV file or workbook of leads. Without, requests as JSON or JSON Lines. - is standard input
    file: PathBuf,
    /// A JSON file that holds a scoring_config. Its rules read a column as lead_profile.<header>
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The column that names each lead [default: id, ems_lead_id or lead_id, or else the line]
    #[arg(long, value_name = "COLUMN", requires = "rules")]
    id: Option<String>,
    /// Write the scores to this .csv or .xlsx file, and not to standard output
    #[arg(long, value_name = "FILE", requires = "rules")]
    out: Option<PathBuf>,
    /// The language of the reasons and warnings: en or vi
    #[arg(long, value_name = "CODE", default_value_t)]
    language: Language,
    #[command(flatten)]
    sheet: SheetArgs,
}

/// A result, with the names of its lead.
#[derive(Serialize)]
struct ScoredRequest<'a> {
    request_id: RequestId,
    account_id: &'a AccountId,
    subject_ref: &'a SubjectRef,
    #[serde(flatten)]
    result: RunResult,
}

impl Score {
    pub fn run(self, output: Output) -> anyhow::Result<()> {
        match &self.rules {
            Some(rules) => self.score_sheet(rules, output),
            None => self.score_requests(output),
        }
    }

    fn score_sheet(&self, rules: &Path, output: Output) -> anyhow::Result<()> {
        files::refuse_overwriting("--out", self.out.as_deref(), [&*self.file, rules])?;
        let config = files::read_rules(rules)?;
        let wanted: Vec<&str> = rule_columns(&config).chain(self.id.as_deref()).collect();
        let mut sheet = self.sheet.open(&self.file, &wanted)?;
        let (mut writer, replacement) = match self.out.as_deref().filter(|&out| out != "-") {
            Some(out) => {
                ensure!(has_extension(out, &["csv", "xlsx"]), "--out must end in .csv or .xlsx");
                let (replacement, file) =
                    Replacement::start(out).with_context(|| files::cannot_write(out))?;
                let writer = if has_extension(out, &["xlsx"]) {
                    score::workbook_writer(file)?
                } else {
                    score::csv_writer(file)
                };
                (writer, Some((replacement, out)))
            }
            None if output.json => (score::json_writer(io::stdout().lock()), None),
            None => (score::csv_writer(io::stdout().lock()), None),
        };
        let as_of = self.sheet.as_of(config.notation());
        let mut summary =
            score::score_sheet(&mut sheet, &config, as_of, self.id.as_deref(), self.language, &mut *writer)
                .map_err(files::fault_in(&self.file))?;
        if summary.ids_are_lines {
            summary.notes.push("each id is the lead's line in the file. Name a column with --id".into());
        }
        files::print_remarks("note", &summary.notes)?;
        files::print_remarks("warning", summary.warnings.iter().map(|warning| &warning.message))?;
        let Some((replacement, out)) = replacement else { return Ok(()) };
        replacement.finish().with_context(|| files::cannot_write(out))?;
        output.show(&summary, |summary| {
            plain(&say!(
                self.language,
                "scored-leads",
                count = summary.leads.to_string(),
                file = out.display().to_string()
            ))
        })
    }

    /// Stops at the first bad request, so that the nth result is always that of the nth request.
    fn score_requests(&self, output: Output) -> anyhow::Result<()> {
        let file = self.file.display();
        if has_extension(&self.file, &["csv", "tsv", "xlsx", "xls", "xlsb", "ods"])
            || self.sheet.sheet.is_some()
        {
            bail!("{file} is a sheet, so name the rules to score it by with --rules");
        }
        ensure!(self.sheet.as_of.is_none(), "--as-of needs --rules, since a request has its own captured_at");
        let bytes = file::open(&self.file).with_context(|| input::cannot_read(&self.file))?;
        // Results that scroll by in a terminal show the progress themselves.
        let length =
            self.file.metadata().ok().filter(|_| !io::stdout().is_terminal()).map_or(0, |it| it.len());
        let bytes = Bar::new().reading("Scoring", bytes, length);
        let mut gap = None;
        for (line, request) in Requests::new(file::decode(bytes, self.sheet.encoding)) {
            let request = request.map_err(|error| anyhow!("{file}, request at line {line}: {error}"))?;
            let ScoringRequest { request_id, account_id, subject_ref, .. } = &request;
            let scored = ScoredRequest {
                request_id: *request_id,
                account_id,
                subject_ref,
                result: conclude(&request),
            };
            let gap = gap.replace("\n").unwrap_or_default();
            output.show(&scored, |scored| {
                format!(
                    "{gap}{}\n{}",
                    plain(&say!(self.language, "scored-lead", lead = subject_ref.as_str())),
                    result_view::describe_with_causes(&scored.result, &request, self.language)
                )
            })?;
        }
        ensure!(gap.is_some(), "{file} is empty; expected a request as JSON, or JSON Lines");
        Ok(())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

/// Scores the request as a daemon with no AI profile would.
fn conclude(request: &ScoringRequest) -> RunResult {
    let config = &request.scoring_config;
    let ai =
        config.weights.wants_ai().then_some(Err(AiFailure::without_a_call(AiErrorCode::AiNotConfigured)));
    blend::conclude(rules::evaluate(&request.snapshot, config), config.weights, ai)
}
