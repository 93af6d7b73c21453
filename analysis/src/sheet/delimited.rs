//! The rows of a CSV file.

use std::{io::Read, mem};

use csv::{ReaderBuilder, StringRecord};

use super::{
    normalizer::Normalizer,
    row::{Row, RowVisitor},
};
use crate::Error;

pub const DELIMITERS: [u8; 3] = *b",;\t";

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
        row.line = csv.position().line() - 1 - breaks as u64;
        record = StringRecord::from_byte_record(bytes).map_err(|_| Error::NotUtf8.at(row.line))?;
        row.clear();
        record.iter().for_each(|cell| row.push(cell, false));
        if !row.is_blank() {
            row.follows_empty_row = row.line > mem::replace(&mut next_line, csv.position().line());
            if visit(&row)?.is_break() {
                return Ok(());
            }
        }
    }
}

/// Checks that the rows of a CSV file were split where its writer meant them to be.
pub struct ShapeCheck {
    delimiter: char,
    header: Extent,
    /// The columns up to the last that has a name.
    named_cells: usize,
    first_row: Option<Extent>,
    /// The first row with a cell that looks like several rows, and the lines that such cells hold in all.
    swallowed: Option<(u64, usize)>,
}

#[derive(Clone, Copy)]
struct Extent {
    line: u64,
    cells: usize,
}

impl ShapeCheck {
    pub fn new(delimiter: u8, header: &Row, named_cells: usize) -> Self {
        let header = Extent { line: header.line, cells: header.width() };
        Self { delimiter: delimiter.into(), header, named_cells, first_row: None, swallowed: None }
    }

    /// An empty cell beyond the header is harmless where every row has one. In one row alone, a stray delimiter
    /// may have pushed it there.
    pub fn check(&mut self, row: &Row) -> Result<(), Error> {
        let Self { delimiter, header, .. } = *self;
        let first_row = *self.first_row.get_or_insert(Extent { line: row.line, cells: row.width() });
        let fits_header = row.width() >= self.named_cells
            && (header.cells..row.width()).all(|it| row.as_written(it).trim().is_empty());
        if !fits_header || row.width().max(header.cells) != first_row.cells.max(header.cells) {
            let Extent { line, cells } = if fits_header { first_row } else { header };
            return Err(Error::CellCount { expected: cells, line, found: row.width(), delimiter });
        }
        // Two stray quotes in one column make a valid cell of the rows between them.
        let holds_rows =
            |cell: &&str| cell.contains('\n') && cell.matches(delimiter).count() + 1 >= header.cells;
        if row.has_line_break() {
            for cell in row.cells().filter(holds_rows) {
                self.swallowed.get_or_insert((row.line, 0)).1 += cell.matches('\n').count();
            }
        }
        Ok(())
    }

    pub fn note(&self) -> Option<String> {
        let (line, lines) = self.swallowed?;
        Some(format!(
            "line {line} has a quoted cell whose lines look like rows. If they are, {} may be missing: \
             delete the stray quotes",
            crate::wording::leads(lines as u64)
        ))
    }
}
