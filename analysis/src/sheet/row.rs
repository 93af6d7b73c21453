//! One row of a sheet.

use std::ops::ControlFlow;

use domain::values::{decimal::Decimal, json::Json, text::is_blank, wrapper::unwrapped};

use super::Error;

/// PostgreSQL allows 1,600 columns, so no export of a table has more than this.
pub(super) const MAX_COLUMNS: usize = 2_000;
/// This bounds the memory that a runaway quote, or a file that is no table, can take.
pub(super) const MAX_ROW_BYTES: usize = 1 << 20;

/// It takes each row that is not empty, and says whether to go on.
pub(super) type RowVisitor<'a> = &'a mut dyn FnMut(&Row) -> Result<ControlFlow<()>, Error>;

#[derive(Clone, Default)]
pub struct Row {
    /// The line on which it starts, counted from 1.
    pub line: u64,
    pub(super) follows_empty_row: bool,
    /// This holds all its cells, one after another.
    text: String,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    end: u32,
    kind: Kind,
    /// It repeats the cell to its left, with which it is merged.
    is_spread: bool,
}

/// What a workbook says that a cell holds. Every cell of a CSV file is text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Text,
    Number,
    Date,
    /// A formula whose value was never worked out.
    Uncalculated,
}

impl Row {
    /// Returns the cell trimmed, and without the marks that an export puts around it.
    pub fn cell(&self, column: usize) -> &str {
        unwrapped(self.as_written(column).trim())
    }

    /// Returns empty text beyond the end of the row.
    pub fn as_written(&self, column: usize) -> &str {
        let Some(cell) = self.cells.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(0, |previous| self.cells[previous].end);
        &self.text[start as usize..cell.end as usize]
    }

    /// Returns the cell as a request would send it.
    pub fn value(&self, column: usize) -> Json {
        let written = self.as_written(column);
        let number = self.is_number(column).then(|| Decimal::parse_plain(written)).flatten();
        number.map_or_else(|| Json::Text(written.into()), Json::Number)
    }

    /// Returns true for a workbook's numeric cell. Its text is a plain decimal, whatever the locale.
    pub fn is_number(&self, column: usize) -> bool {
        self.kind(column) == Kind::Number
    }

    pub(super) fn kind(&self, column: usize) -> Kind {
        self.cells.get(column).map_or(Kind::Text, |cell| cell.kind)
    }

    pub(super) fn is_spread(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| cell.is_spread)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.as_written(column))
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// Returns about how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.cells.as_slice())
    }

    pub(super) fn is_blank(&self) -> bool {
        is_blank(&self.text)
    }

    pub(super) fn has_line_break(&self) -> bool {
        self.text.contains('\n')
    }

    /// Empties it, to hold the row on `line`.
    pub(super) fn start(&mut self, line: u64, follows_empty_row: bool) {
        self.text.clear();
        self.cells.clear();
        (self.line, self.follows_empty_row) = (line, follows_empty_row);
    }

    pub(super) fn push(&mut self, cell: &str, kind: Kind) {
        self.text.push_str(cell);
        self.cells.push(Cell { end: self.text.len() as u32, kind, is_spread: false });
    }

    /// Adds a cell of a workbook, where a small file can hold a row of any size.
    pub(super) fn push_checked(&mut self, cell: &str, kind: Kind, is_spread: bool) -> Result<(), Error> {
        if self.text.len() + cell.len() > MAX_ROW_BYTES {
            return Err(Error::RowTooLong.at(self.line));
        }
        self.text.push_str(cell);
        self.cells.push(Cell { end: self.text.len() as u32, kind, is_spread });
        Ok(())
    }
}
