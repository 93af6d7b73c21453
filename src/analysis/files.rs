//! The files that the commands read and write, and how a report is shown.

use std::{
    fs,
    io::{self, Write},
    path::{self, Path},
};

use analysis::view::Document;
use anyhow::{Context, anyhow, ensure};
use domain::rules::ScoringConfig;
use serde::Serialize;

use crate::{
    cli::output::{Output, plain},
    input,
};

pub fn read_rules(path: &Path) -> anyhow::Result<ScoringConfig> {
    ScoringConfig::parse(&input::read(path)?).map_err(|faults| {
        anyhow!("{} is no valid scoring_config: {}", path.display(), input::list_faults(&faults))
    })
}

/// Puts the file's name before an error. A reader that has closed standard output is no fault of the file.
pub fn fault_in(path: &Path) -> impl Fn(analysis::Error) -> anyhow::Error {
    move |error| match error.is_broken_pipe() {
        true => io::Error::from(io::ErrorKind::BrokenPipe).into(),
        false => anyhow!("{}: {error}", path.display()),
    }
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

/// Prints the notes on standard error and the report on standard output, and writes the page if there is to be one.
pub fn show(
    data: &impl Serialize,
    document: &Document,
    page: Option<&Path>,
    output: Output,
) -> anyhow::Result<()> {
    print_remarks("note", document.notes())?;
    if let Some(page) = page {
        write(page, &document.as_page()?)?;
    }
    output.show(data, |_| document.for_terminal(plain))
}

pub fn print_remarks<'a>(kind: &str, remarks: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
    remarks.into_iter().try_for_each(|remark| writeln!(io::stderr(), "{kind}: {}", plain(remark)))
}
