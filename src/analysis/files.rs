//! The files that the commands read and write, and how a report is shown.

use std::{
    fs,
    io::{self, Write},
    path::{self, Path},
};

use analysis::{Error, sheet};
use anyhow::{Context, anyhow, ensure};
use domain::rules::ScoringConfig;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::outcomes;
use crate::{cli::output::plain, input};

pub fn read_rules(path: &Path) -> anyhow::Result<ScoringConfig> {
    ScoringConfig::parse(&input::read(path)?).map_err(|faults| {
        anyhow!("{} is no valid scoring_config: {}", path.display(), input::list_faults(&faults))
    })
}

/// Puts the file's name before an error. A reader that has closed standard output is no fault of the file.
pub fn fault_in(path: &Path) -> impl Fn(Error) -> anyhow::Error {
    move |error| match error.is_broken_pipe() {
        true => io::Error::from(io::ErrorKind::BrokenPipe).into(),
        false => {
            let advice = advice(&error).map(|advice| format!(". {advice}")).unwrap_or_default();
            anyhow!("{}: {error}{advice}", path.display())
        }
    }
}

/// Returns the options that would mend an error.
fn advice(error: &Error) -> Option<String> {
    Some(match error {
        Error::AtLine { cause, .. } => return advice(cause),
        Error::Sheet(error) => match error.cause() {
            sheet::Error::NotUtf8 => "Or name its --encoding".into(),
            sheet::Error::NotAWorkbook => "Leave out --sheet".into(),
            _ => return None,
        },
        Error::UnclearOutcomes(guesses) => outcomes::advice(guesses),
        Error::OneOutcome { .. } => "Check --outcome and --positive".into(),
        Error::SeveralAccounts(_) => "Export one with --account".into(),
        Error::NothingJoined(_) => "--id must name the column that holds the subject_ref".into(),
        Error::NotLines => "For a sheet, name its outcome column with --outcome".into(),
        Error::NothingToLearnFrom => "Check outcome_at, or shorten --judge-after".into(),
        Error::AllDecidedEarly => "Check --outcome-date, or shorten --judge-after".into(),
        _ => return None,
    })
}

/// Writes one rule a line, which is easy to read and to compare.
pub fn write_rules(path: &Path, config: &ScoringConfig) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Rules<'a> {
        #[serde(borrow)]
        rules: Vec<&'a RawValue>,
    }
    let (json, options) = (config.to_json(), config.with_rules(Vec::new()).to_json());
    // Each rule is valid, but together they could list more values than a request may.
    ScoringConfig::parse(json.as_bytes()).map_err(|faults| {
        anyhow!("the rules pass a limit ({}); lower --max-rules", input::list_faults(&faults))
    })?;
    let rules = serde_json::from_str::<Rules>(&json)?.rules;
    let lines: Vec<String> = rules.iter().map(|rule| format!("\n  {rule}")).collect();
    write(path, &format!("{}{}\n]}}\n", options.trim_end_matches("]}"), lines.join(",")))
}

/// The name of a file without its folder, which a report that is passed on should not reveal.
pub fn name(path: &Path) -> String {
    if path == "-" {
        "standard input".into()
    } else {
        path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// Fails if the file that `option` names is one of `others`.
pub fn refuse_overwriting<'a>(
    option: &str,
    output: Option<&Path>,
    others: impl IntoIterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let Some(output) = output else { return Ok(()) };
    let resolve = |path: &Path| path.canonicalize().or_else(|_| path::absolute(path)).ok();
    let is_taken = others.into_iter().any(|other| resolve(other) == resolve(output));
    ensure!(!is_taken, "{option} would overwrite {}; name another file", output.display());
    Ok(())
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn print_remarks<'a>(kind: &str, remarks: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
    remarks.into_iter().try_for_each(|remark| writeln!(io::stderr(), "{kind}: {}", plain(remark)))
}
