//! What one row, seen by itself, might be other than a lead.

use domain::values::blank::is_error;

use super::{
    Look,
    labels::{self, TotalLabel},
};
use crate::sheet::{Columns, Row};

/// A remark fills no more cells than this.
const MAX_REMARK_CELLS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    /// The row is no lead, wherever it stands.
    Certain,
    /// The row starts as a footer does.
    Footer,
    /// The row has only figures beside its label.
    Total(TotalLabel),
    /// It seems to head a group of this many leads.
    Group(u64),
    /// It holds only further values of the lead above it, as Odoo writes a lead's second tag.
    Child,
    /// The row is mostly empty, and has no phone.
    Sparse,
}

/// The cells of one row, as they look.
pub struct Outline<'a> {
    pub row: &'a Row,
    pub columns: &'a Columns,
    /// This is the first column that has a name.
    pub key_column: usize,
    /// The columns of the cells that are not blank. A merged cell counts once.
    pub filled: &'a [(usize, Look)],
}

impl Outline<'_> {
    /// `is_first` says that no lead stands above the row.
    pub fn suspicion(&self, is_first: bool) -> Option<Suspicion> {
        if self.filled.is_empty() || (is_first && self.explains_the_header()) || self.is_unused() {
            return Some(Suspicion::Certain);
        }
        if self.has(Look::Phone) {
            return self.is_child().then_some(Suspicion::Child);
        }
        let has_gaps = self.filled.len() < self.width();
        if has_gaps && self.starts_footer() {
            return Some(Suspicion::Footer);
        }
        if self.filled.len() == 1 && self.width() > 2 && self.is_banner() {
            return Some(Suspicion::Certain);
        }
        let child = || self.is_child().then_some(Suspicion::Child);
        self.as_summary().or_else(child).or(self.is_sparse().then_some(Suspicion::Sparse))
    }

    /// Returns its first cell that is not blank.
    pub fn start(&self) -> &str {
        self.filled.first().map_or("", |&(column, _)| self.row.cell(column))
    }

    pub fn width(&self) -> usize {
        self.columns.width() - self.key_column
    }

    pub fn has(&self, look: Look) -> bool {
        self.filled.iter().any(|&(_, found)| found == look)
    }

    pub fn lacks_key(&self) -> bool {
        self.filled.iter().all(|&(column, _)| column != self.key_column)
    }

    pub fn is_mostly_empty(&self) -> bool {
        2 * self.filled.len() < self.width()
    }

    fn starts_footer(&self) -> bool {
        let has_figures = self.filled[1..].iter().any(|&(_, look)| look == Look::Figure);
        self.filled.len() <= MAX_REMARK_CELLS
            && (!has_figures || self.start().ends_with(':'))
            && labels::starts_footer(self.start(), self.filled.len() == 1)
    }

    fn is_sparse(&self) -> bool {
        let is_short = self.row.width() < self.columns.width() || self.row.follows_empty_row;
        let is_remark = self.filled.len() <= MAX_REMARK_CELLS
            && (is_short || self.filled.len() == 1 || self.is_mostly_empty());
        self.filled.len() < self.width() && (is_remark || (self.lacks_key() && self.is_mostly_empty()))
    }

    /// Returns true for a row of units, and for a report's row of column numbers, `(1) (2) (3)`.
    fn explains_the_header(&self) -> bool {
        let cells = || self.filled.iter().map(|&(column, _)| self.row.cell(column));
        let is_numbered = |(cell, number): (&str, usize)| cell.trim_matches(['(', ')']).parse() == Ok(number);
        let numbers_columns = self.filled.len() == self.width()
            && (self.width() > 4 || self.start() == "(1)")
            && cells().zip(1..).all(is_numbered);
        numbers_columns || cells().all(labels::is_unit)
    }

    /// A template has rows that nobody has used, with only their number, unticked boxes and formulas of nothing.
    fn is_unused(&self) -> bool {
        let is_counted = !self.lacks_key() && self.filled[0].1 == Look::Figure;
        let is_default = |&(column, _): &(usize, Look)| {
            let cell = self.row.cell(column);
            cell == "0" || cell.eq_ignore_ascii_case("false") || is_error(cell)
        };
        let rest = &self.filled[usize::from(is_counted)..];
        2 * rest.len() + 2 < self.width()
            && rest.iter().all(is_default)
            && if is_counted {
                labels::is_counter(self.columns.name(self.key_column))
            } else {
                self.lacks_key()
            }
    }

    /// Returns true if its one cell is merged across columns, or reads as a heading.
    fn is_banner(&self) -> bool {
        let (column, look) = self.filled[0];
        look == Look::Words
            && (self.row.is_spread(column + 2) || (!self.lacks_key() && labels::is_heading(self.start())))
    }

    /// A total, or the heading of a group, has one label and otherwise only figures.
    fn as_summary(&self) -> Option<Suspicion> {
        let mut words = self.filled.iter().filter(|&&(_, look)| look != Look::Figure);
        let Some(&(column, look)) = words.next() else {
            return self.lacks_key().then_some(Suspicion::Total(TotalLabel::Weak));
        };
        if look != Look::Words || words.any(|&(column, _)| !labels::is_function_name(self.row.cell(column))) {
            return None;
        }
        let (text, starts_row, has_gaps) =
            (self.row.cell(column), self.filled[0].0 == column, self.filled.len() < self.width());
        match labels::total_label(text) {
            Some(TotalLabel::Plain) if starts_row && has_gaps => Some(Suspicion::Certain),
            Some(TotalLabel::Plain) if !starts_row => Some(Suspicion::Total(TotalLabel::Possible)),
            None => labels::group_size(text).filter(|_| starts_row).map(Suspicion::Group),
            Some(label) => Some(Suspicion::Total(label)),
        }
    }

    /// Odoo names the columns of a related record `Tags/Tag Name`.
    fn is_child(&self) -> bool {
        let record = |column| Some(self.columns.name(column).split_once('/')?.0);
        let is_related = |&(column, look): &(usize, Look)| {
            let Some(name) = (column < self.columns.width()).then(|| record(column)).flatten() else {
                return false;
            };
            // A phone under `SĐT/Zalo` is a lead's own, so it takes a second column of the same record.
            !matches!(look, Look::Phone | Look::Detail)
                || (0..self.columns.width()).any(|other| other != column && record(other) == Some(name))
        };
        self.lacks_key() && self.filled.iter().all(is_related)
    }
}
