//! Merged cells. A workbook stores the value in the first of them, and its reader sees it in all.

use std::{iter::Peekable, rc::Rc, slice};

use calamine::Dimensions;

use crate::sheet::{Error, Row, header::Header, row::Kind};

/// The merged ranges of a sheet, sorted by their first cell.
#[derive(Default)]
pub struct Merges(Vec<Dimensions>);

impl Merges {
    pub fn new(mut ranges: Vec<Dimensions>) -> Self {
        ranges.sort_unstable_by_key(|range| range.start);
        Self(ranges)
    }

    /// The header's own merged cells are not filled into the rows below it.
    pub fn filler(&self, header: &Header) -> Filler<'_> {
        let covers = if self.0.is_empty() { Vec::new() } else { vec![None; header.columns.width()] };
        Filler { ranges: self.0.iter().peekable(), covers, filled: Row::default() }
    }
}

/// Fills rows, which must come in order.
pub struct Filler<'a> {
    ranges: Peekable<slice::Iter<'a, Dimensions>>,
    /// The latest range that has covered each column.
    covers: Vec<Option<Cover>>,
    filled: Row,
}

#[derive(Clone)]
struct Cover {
    last_line: u64,
    first_column: usize,
    text: Rc<str>,
    kind: Kind,
}

impl Filler<'_> {
    pub fn fill<'r>(&'r mut self, row: &'r Row) -> Result<&'r Row, Error> {
        self.open_ranges(row);
        let cover =
            |column: usize| self.covers.get(column)?.as_ref().filter(|cover| cover.last_line >= row.line);
        let Some(last_covered) = (0..self.covers.len()).rfind(|&column| cover(column).is_some()) else {
            return Ok(row);
        };
        self.filled.start(row.line, row.follows_empty_row);
        for column in 0..row.width().max(last_covered + 1) {
            match cover(column) {
                Some(cover) => {
                    self.filled.push_checked(&cover.text, cover.kind, column > cover.first_column)?
                }
                None => self.filled.push_checked(row.as_written(column), row.kind(column), false)?,
            }
        }
        Ok(&self.filled)
    }

    /// Takes the value of each range that starts in `row`. One that started in a row that was never seen is empty.
    fn open_ranges(&mut self, row: &Row) {
        let mut first_free = 0;
        while let Some(range) = self.ranges.next_if(|range| u64::from(range.start.0) < row.line) {
            let (first_column, end) = (range.start.1 as usize, range.end.1 as usize + 1);
            if u64::from(range.start.0) + 1 == row.line && first_column >= first_free {
                let (text, kind) = (row.as_written(first_column).into(), row.kind(first_column));
                let cover = Cover { last_line: u64::from(range.end.0) + 1, first_column, text, kind };
                self.covers.iter_mut().take(end).skip(first_column).for_each(|it| *it = Some(cover.clone()));
                first_free = end;
            }
        }
    }
}
