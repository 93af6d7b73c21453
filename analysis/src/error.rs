//! Why a file is refused. Each message names the cause and, where there is one, the remedy.

use std::io;

use crate::history::UnclearOutcomes;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line}: {cause}")]
    AtLine { line: u64, cause: Box<Error> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),

    #[error("the text is not UTF-8; save it as \"CSV UTF-8\", or name its --encoding")]
    NotUtf8,
    #[error("the file is empty; expected a header, then one lead a row")]
    Empty,
    #[error("there are no leads below the header on line {0}")]
    NoLeads(u64),
    #[error("lines {0} and {1} both look like a header; keep one table")]
    TwoTables(u64, u64),
    #[error("the header is repeated here; delete this row")]
    RepeatedHeader,
    #[error(
        "expected {expected} cells as on line {line}, found {found}; \
         quote any cell that holds {delimiter:?}, and delete rows that are not leads"
    )]
    CellCount { expected: usize, line: u64, found: usize, delimiter: char },
    #[error("columns {first} and {second} are both named \"{name}\"; rename one")]
    AmbiguousColumn { name: String, first: usize, second: usize },
    #[error("there is no {role} column \"{name}\". {advice}")]
    NoColumn { role: &'static str, name: String, advice: String },

    #[error("it is not a readable .xlsx workbook ({0}); save it as .xlsx or as CSV")]
    Workbook(String),
    #[error("it is an old .xls workbook, or has a password; save it as .xlsx without one, or as CSV")]
    OldWorkbook,
    #[error("the workbook unpacks to more than {0} MiB; save the sheet as CSV, which has no limit")]
    WorkbookTooLarge(u64),
    #[error("the sheet has more than {0} columns")]
    TooManyColumns(u32),
    #[error("there is no sheet \"{name}\"; the workbook has {sheets}")]
    NoSheet { name: String, sheets: String },
    #[error("--sheet is for .xlsx workbooks, and this is a text file")]
    NotAWorkbook,
    #[error("cannot write the workbook: {0}")]
    WriteWorkbook(#[from] rust_xlsxwriter::XlsxError),

    #[error(
        "in column \"{column}\", \"{example}\" could be day first or month first, and no date there settles it; \
         set a locale (vi, en-GB or en-US), or export dates as YYYY-MM-DD"
    )]
    AmbiguousDates { column: String, example: String },
    #[error(
        "column \"{column}\" has the day first in \"{day_first}\" and the month first in \"{month_first}\"; \
         export dates as YYYY-MM-DD"
    )]
    MixedDates { column: String, day_first: String, month_first: String },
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
