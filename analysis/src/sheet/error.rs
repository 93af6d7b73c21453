//! Why a sheet is refused. Each message names the cause and, where the file can be mended, the remedy.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line}: {cause}")]
    AtLine { line: u64, cause: Box<Error> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),

    #[error("the text is not UTF-8; save it as \"CSV UTF-8\"")]
    NotUtf8,
    #[error(
        "it is a web page or XML, whatever its name says; open it in Excel, and save it as .xlsx or as CSV"
    )]
    Markup,
    #[error("it is JSON; expected CSV or a workbook, with a header and one lead a row")]
    Json,
    #[error("the file is empty; expected a header, then one lead a row")]
    Empty,
    #[error("the sheet has more than {0} columns; delete those that are not needed")]
    TooManyColumns(usize),
    #[error("the row is longer than 1 MiB")]
    RowTooLong,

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
    #[error("a quoted cell holds {0} more rows; delete the stray quotes")]
    SwallowedRows(usize),
    #[error("the row that starts with \"{start}\" could be a lead or {doubt}; delete it, or fill it in")]
    UnclearRow { start: String, doubt: Doubt },
    #[error("columns {first} and {second} are both named \"{name}\"; rename one")]
    AmbiguousColumn { name: String, first: usize, second: usize },
    #[error("there is no {role} column \"{name}\". {advice}")]
    NoColumn { role: &'static str, name: String, advice: String },
    #[error("the rules read a column \"{name}\", and there is none. {advice}")]
    NoColumnForRules { name: String, advice: String },

    #[error("it is not a readable workbook ({0}); open it, and save it as .xlsx or as CSV")]
    Workbook(String),
    #[error("the workbook has a password; save it without one")]
    Password,
    #[error("the workbook unpacks to more than {0} MiB; save the sheet as CSV, which has no limit")]
    WorkbookTooLarge(u64),
    #[error("there is no sheet \"{name}\"; the workbook has {sheets}")]
    NoSheet { name: String, sheets: String },
    #[error("it is a text file, which has no sheets")]
    NotAWorkbook,
    #[error("the formula in column \"{0}\" has no saved value; open the workbook, and save it again")]
    Uncalculated(String),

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
    #[error(
        "column \"{column}\" has \"{text}\" as text and \"{date}\" as a date, so a spreadsheet may have swapped the \
         day and month of those dates that it could; use the file as it was exported, or type the dates again"
    )]
    SwappedDates { column: String, text: String, date: String },
    #[error(
        "in column \"{column}\", \"{example}\" would be a decimal, but \"{proof}\" suggests that dots part thousands; \
         set a locale or a thousands_separator"
    )]
    MixedNumbers { column: String, example: String, proof: String },
}

/// What else a row could be than a lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Doubt {
    #[strum(to_string = "a second header")]
    Header,
    #[strum(to_string = "a total")]
    Total,
    #[strum(to_string = "the heading of a group")]
    Group,
    #[strum(to_string = "part of the row above it")]
    Continuation,
    #[strum(to_string = "a remark")]
    Remark,
}

impl Error {
    /// Returns the error without its line.
    pub fn cause(&self) -> &Self {
        if let Self::AtLine { cause, .. } = self { cause.cause() } else { self }
    }

    pub(super) fn at(self, line: u64) -> Self {
        Self::AtLine { line, cause: Box::new(self) }
    }
}
