//! One row of a sheet.

use std::ops::ControlFlow;

use domain::values::text::is_blank;

use crate::Error;

/// Takes each row that is not empty, and says whether to go on.
pub(super) type RowVisitor<'a> = &'a mut dyn FnMut(&Row) -> Result<ControlFlow<()>, Error>;

#[derive(Clone, Default)]
pub struct Row {
    /// Where it starts, counted from 1.
    pub line: u64,
    pub(super) follows_empty_row: bool,
    /// All its cells, one after another.
    text: String,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
struct Cell {
    end: u32,
    is_number: bool,
}

impl Row {
    /// The cell without what only an export adds: a database's word for blank, or the apostrophe that keeps a
    /// spreadsheet from reading `+84…` as a formula.
    pub fn cell(&self, column: usize) -> &str {
        let written = self.as_written(column);
        match written.trim_ascii().as_bytes() {
            b"NULL" | b"null" | b"\\N" => "",
            [b'\'', b'+' | b'-' | b'=' | b'@' | b'0'..=b'9', ..] => &written.trim_ascii()[1..],
            _ => written,
        }
    }

    /// Empty beyond the end of the row.
    pub fn as_written(&self, column: usize) -> &str {
        let Some(cell) = self.cells.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(0, |previous| self.cells[previous].end);
        &self.text[start as usize..cell.end as usize]
    }

    /// Returns true for a workbook's numeric cell. Its text is a plain decimal, whatever the locale.
    pub fn is_number(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| cell.is_number)
    }

    pub fn value(&self, column: usize) -> domain::values::json::Json {
        use domain::values::{decimal::Decimal, json::Json};
        let number = self.is_number(column).then(|| Decimal::parse_plain(self.cell(column))).flatten();
        number.map_or_else(|| Json::Text(self.cell(column).into()), Json::Number)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.as_written(column))
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.cells.as_slice())
    }

    pub(super) fn is_blank(&self) -> bool {
        is_blank(&self.text)
    }

    pub(super) fn has_line_break(&self) -> bool {
        self.text.contains('\n')
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    pub(super) fn push(&mut self, cell: &str, is_number: bool) {
        self.text.push_str(cell);
        self.cells.push(Cell { end: self.text.len() as u32, is_number });
    }
}
