//! Finding the header, which may stand below a title, or take two rows.

use std::{collections::HashSet, ops::ControlFlow};

use domain::values::key::loosen;

use super::{Columns, Error, Row, shape::Look};

/// The header may stand this far down.
const HEAD_ROWS: usize = 50;

pub struct Header {
    /// The line of its last row.
    pub line: u64,
    pub columns: Columns,
    /// How many cells that row has, with or without a name.
    pub cells: usize,
    /// The number of rows above the header, not counting empty ones.
    pub rows_above: usize,
    /// How many of the wanted names it has, and then its width, since a title is narrow.
    rank: (usize, usize),
}

/// Looks for the row that names most of the columns that a command wants. Among equals it takes the first.
pub struct HeaderSearch {
    wanted: HashSet<String>,
    rows: usize,
    previous: Row,
    best: Option<Header>,
    /// This is the first row that names two wanted columns. Above the header, that is another table.
    first_table: Option<u64>,
}

impl HeaderSearch {
    pub fn new(wanted: &[&str]) -> Self {
        let wanted = wanted.iter().map(|name| loosen(name)).collect();
        Self { wanted, rows: 0, previous: Row::default(), best: None, first_table: None }
    }

    pub fn consider(&mut self, row: &Row) -> ControlFlow<()> {
        let alone = self.candidate(row, Columns::new(row.cells()), self.rows);
        let is_table = alone.rank.0 > 1;
        if let Some(both) = self.two_row_header(row).filter(|both| both.rank >= alone.rank) {
            // It replaces its own upper row, unless that has more of the names.
            let is_own = |line| line == self.previous.line;
            if self
                .best
                .as_ref()
                .is_none_or(|best| both.rank > best.rank || (both.rank == best.rank && is_own(best.line)))
            {
                self.first_table = self.first_table.filter(|&line| !is_own(line));
                self.best = Some(both);
            }
        }
        if self.best.as_ref().is_none_or(|best| alone.rank > best.rank) {
            self.best = Some(alone);
        }
        self.first_table = self.first_table.or(is_table.then_some(row.line));
        self.previous.clone_from(row);
        self.rows += 1;
        if self.rows < HEAD_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub fn rank(&self) -> Option<(usize, usize)> {
        self.best.as_ref().map(|header| header.rank)
    }

    pub fn finish(self) -> Result<Header, Error> {
        let header = self.best.ok_or(Error::Empty)?;
        match self.first_table {
            Some(line) if line < header.line => Err(Error::TwoTables(line, header.line)),
            _ => Ok(header),
        }
    }

    fn candidate(&self, row: &Row, columns: Columns, rows_above: usize) -> Header {
        let rank = (columns.count_among(&self.wanted), columns.width());
        Header { line: row.line, columns, cells: row.width().max(rank.1), rows_above, rank }
    }

    /// In a header of two rows, some names take both rows and others share a heading:
    ///
    /// ```text
    /// STT | Liên hệ |       | Nguồn
    ///     | Phone   | Email |
    /// ```
    fn two_row_header(&self, lower: &Row) -> Option<Header> {
        let upper = &self.previous;
        let width = upper.width().max(lower.width());
        let looks: Vec<_> =
            (0..width).map(|it| (Look::of(upper.cell(it)), Look::of(lower.cell(it)))).collect();
        let has_only_names = looks.iter().all(|&(upper, lower)| !upper.is_data() && !lower.is_data());
        let has_heading =
            looks.windows(2).any(|pair| pair == [(Look::Words, Look::Words), (Look::Blank, Look::Words)]);
        let has_tall_name = looks.contains(&(Look::Words, Look::Blank));
        (has_only_names && has_heading && has_tall_name && !lower.follows_empty_row).then(|| {
            let name = |column: usize| {
                if looks[column].1 == Look::Blank { upper.cell(column) } else { lower.cell(column) }
            };
            self.candidate(lower, Columns::new((0..width).map(name)), self.rows - 1)
        })
    }
}
