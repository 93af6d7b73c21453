//! The rows of a CSV file.

use std::{io::Read, mem};

use csv::{ReaderBuilder, StringRecord};

use super::{
    Error,
    header::Header,
    normalizer::Normalizer,
    row::{Kind, MAX_COLUMNS, Row, RowVisitor},
};

pub const DELIMITERS: [u8; 4] = *b",;\t|";

pub fn read_rows(text: impl Read, delimiter: u8, visit: RowVisitor) -> Result<(), Error> {
    let mut options = ReaderBuilder::new();
    options.delimiter(delimiter).has_headers(false).flexible(true);
    let mut csv = options.from_reader(Normalizer::new(text, delimiter));
    let (mut record, mut row, mut next_line) = (StringRecord::new(), Row::default(), 1);
    loop {
        let mut bytes = mem::take(&mut record).into_byte_record();
        if !csv.read_byte_record(&mut bytes)? {
            return Ok(());
        }
        // The parser counts empty lines as the start of the next row, so count back from the row's end.
        let breaks = bytes.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        let line = csv.position().line() - 1 - breaks as u64;
        record = StringRecord::from_byte_record(bytes).map_err(|_| Error::NotUtf8.at(line))?;
        // Excel can save thousands of empty columns after the last that is used.
        if record.iter().skip(MAX_COLUMNS).any(|cell| !cell.is_empty()) {
            return Err(Error::TooManyColumns(MAX_COLUMNS).at(line));
        }
        row.start(line, line > next_line);
        record.iter().take(MAX_COLUMNS).for_each(|cell| row.push(cell, Kind::Text));
        if !row.is_blank() {
            next_line = csv.position().line();
            if visit(&row)?.is_break() {
                return Ok(());
            }
        }
    }
}

/// Checks that the rows of a CSV file were split where its writer meant them to be.
pub struct SplitCheck {
    delimiter: char,
    header: Extent,
    first_row: Option<Extent>,
    /// This is the first row with a cell that looks like several rows, and the lines that such cells hold in all.
    swallowed: Option<(u64, usize)>,
}

#[derive(Clone, Copy)]
struct Extent {
    line: u64,
    cells: usize,
}

impl SplitCheck {
    pub fn new(delimiter: u8, header: &Header) -> Self {
        let header = Extent { line: header.line, cells: header.cells };
        Self { delimiter: delimiter.into(), header, first_row: None, swallowed: None }
    }

    /// A row may leave out its last cells. An empty cell beyond the header is harmless where every row has one, but in
    /// one row alone a stray delimiter may have pushed it there.
    pub fn check(&mut self, row: &Row) -> Result<(), Error> {
        let Self { delimiter, header, .. } = *self;
        if row.width() >= header.cells {
            let first_row = *self.first_row.get_or_insert(Extent { line: row.line, cells: row.width() });
            let fits_header = (header.cells..row.width()).all(|column| row.cell(column).is_empty());
            if !fits_header || row.width() != first_row.cells {
                let Extent { line, cells } = if fits_header { first_row } else { header };
                return Err(Error::CellCount { expected: cells, line, found: row.width(), delimiter });
            }
        }
        if row.has_line_break() {
            row.cells().try_for_each(|cell| self.check_lines(row.line, cell))
        } else {
            Ok(())
        }
    }

    /// Two stray quotes in one column make a valid cell of the rows between them.
    fn check_lines(&mut self, line: u64, cell: &str) -> Result<(), Error> {
        let (breaks, delimiters) = (cell.matches('\n').count(), cell.matches(self.delimiter).count());
        let per_row = self.header.cells.saturating_sub(1);
        // Prose has a space after its commas.
        let is_tight = || cell.split(self.delimiter).skip(1).all(|after| !after.starts_with(' '));
        if breaks > 0 && delimiters == breaks * per_row && delimiters > 2 && is_tight() {
            return Err(Error::SwallowedRows(breaks));
        }
        if breaks > 0 && delimiters >= per_row.max(1) {
            self.swallowed.get_or_insert((line, 0)).1 += breaks;
        }
        Ok(())
    }

    pub fn note(&self) -> Option<String> {
        let (line, lines) = self.swallowed?;
        Some(format!(
            "line {line} has a quoted cell whose lines look like rows. If they are, {lines} {} may be missing: \
             delete the stray quotes",
            if lines == 1 { "lead" } else { "leads" }
        ))
    }
}
