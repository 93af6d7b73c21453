//! How a report is shown: its options, and where each form of it goes.

use std::path::PathBuf;

use analysis::{
    measure::Report,
    view::{Document, Subject},
};
use clap::Args;
use wording::Language;

use super::files;
use crate::cli::output::{Output, plain};

#[derive(Args)]
pub struct ReportArgs {
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// The language of the report: en or vi
    #[arg(long, value_name = "CODE", default_value_t)]
    pub language: Language,
}

impl ReportArgs {
    /// Prints the notes on standard error and the report on standard output, and writes the page if there is to be one.
    pub fn show(&self, report: &Report, subject: &Subject, output: Output) -> anyhow::Result<()> {
        let document = Document::new(report, subject, self.language);
        files::print_remarks("note", document.notes())?;
        if let Some(page) = &self.html {
            files::write(page, &document.as_page()?)?;
        }
        output.show(&document.as_json(), |_| document.for_terminal(plain))
    }
}
