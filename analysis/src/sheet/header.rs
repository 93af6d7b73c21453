//! Finding the header, which may stand below a title.

use std::ops::ControlFlow;

use super::{Columns, row::Row};
use crate::Error;

/// How far down the header may stand.
const HEAD_ROWS: usize = 50;

pub struct Header {
    pub row: Row,
    pub columns: Columns,
    /// Not counting empty ones.
    pub rows_above: usize,
    /// How many of the wanted names it has, and then its width, since a title is narrow.
    pub rank: (usize, usize),
}

/// Looks for the row that names most of the columns that a command wants. Among equals it takes the first.
pub struct HeaderSearch<'a> {
    wanted: &'a [&'a str],
    rows: usize,
    best: Option<Header>,
    /// The first row that names two wanted columns. Above the header, that is another table.
    first_table: Option<u64>,
}

impl<'a> HeaderSearch<'a> {
    pub fn new(wanted: &'a [&'a str]) -> Self {
        Self { wanted, rows: 0, best: None, first_table: None }
    }

    pub fn consider(&mut self, row: &Row) -> ControlFlow<()> {
        let columns = Columns::new(row.cells());
        let names = self.wanted.iter().filter(|name| columns.has(name)).count();
        if names > 1 {
            self.first_table.get_or_insert(row.line);
        }
        let rank = (names, columns.width());
        if self.best.as_ref().is_none_or(|best| rank > best.rank) {
            self.best = Some(Header { row: row.clone(), columns, rows_above: self.rows, rank });
        }
        self.rows += 1;
        if self.rows < HEAD_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub fn rank(&self) -> Option<(usize, usize)> {
        self.best.as_ref().map(|header| header.rank)
    }

    pub fn finish(self) -> Result<Header, Error> {
        let header = self.best.ok_or(Error::Empty)?;
        match self.first_table {
            Some(line) if line < header.row.line => Err(Error::TwoTables(line, header.row.line)),
            _ => Ok(header),
        }
    }
}
