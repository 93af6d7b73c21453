//! Why a file is refused. Each message names the cause and, where there is one, the remedy.

use std::io;

use crate::{history::UnclearOutcomes, sheet};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line}: {cause}")]
    AtLine { line: u64, cause: Box<Error> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),

    #[error(transparent)]
    Sheet(#[from] sheet::Error),
    #[error("cannot write the workbook: {0}")]
    WriteWorkbook(#[from] rust_xlsxwriter::XlsxError),

    #[error("\"{value}\" in column \"{column}\" is no date")]
    NotADate { column: String, value: String },

    #[error("it is unclear which leads are won, lost or still open. The outcomes are {0}")]
    UnclearOutcomes(UnclearOutcomes),
    #[error("the outcome \"{0}\" is given two meanings")]
    TwoMeanings(String),
    #[error("{} lead converted, so there is nothing to learn", if *all_converted { "every" } else { "no" })]
    OneOutcome { all_converted: bool },
    #[error("column \"{0}\" is both ignored and kept")]
    IgnoredAndKept(String),
    #[error("it has {columns} columns, and rules are learned from at most {limit}; export fewer")]
    TooWide { columns: usize, limit: usize },

    #[error("it has more than {0} leads to join to runs; export one account, or a shorter period")]
    TooManyLeads(usize),
    #[error("lead \"{0}\" has runs in more than one account")]
    SeveralAccounts(String),
    #[error("expected a run as export-runs writes it: {0}")]
    NotARun(String),
    /// It holds the `subject_ref` of a run that found no lead.
    #[error(
        "no completed run belongs to a lead with an outcome{}",
        .0.as_ref().map(|subject| format!("; the runs are of leads such as \"{subject}\"")).unwrap_or_default()
    )]
    NothingJoined(Option<String>),
    #[error("every lead was decided before the age at which leads are judged")]
    AllDecidedEarly,

    #[error("expected valid JSON in UTF-8: {0}")]
    NotJson(String),
    #[error("{0}")]
    InvalidRequest(String),
    #[error("expected one lead a line, as a JSON object")]
    NotLines,
    #[error("there are more than {0} leads; give the latest ones")]
    TooManyLines(u32),
    #[error("no lead has both an outcome and a snapshot from before it")]
    NothingToLearnFrom,
    #[error("it is longer than {0} MiB")]
    TooLong(usize),
}

impl Error {
    /// Returns true if the reader of the output has gone, as after `| head`.
    pub fn is_broken_pipe(&self) -> bool {
        match self {
            Self::AtLine { cause, .. } => cause.is_broken_pipe(),
            Self::Io(error) => error.kind() == io::ErrorKind::BrokenPipe,
            Self::Csv(error) => {
                matches!(error.kind(), csv::ErrorKind::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
            }
            _ => false,
        }
    }

    pub(crate) fn at(self, line: u64) -> Self {
        Self::AtLine { line, cause: Box::new(self) }
    }
}
