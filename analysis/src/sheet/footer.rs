//! Telling totals and footers from leads.
//!
//! A row that looks like either is held back. If a lead follows, the row is a lead after all, unless it is plainly a
//! subtotal. If the file ends, it is reported and not read.

use domain::values::text::{fold, is_blank};

use super::row::Row;
use crate::{
    Error,
    wording::{self, bare_words, is_phrase},
};

const TOTAL_LABELS: &str = "total, totals, grand total, grand totals, subtotal, sub total, sum, tong, tong cong, \
    tong so, tong ket, total leads, total records, total rows, total count, tong so lead, tong so dong";
/// These are also ordinary values, so they mark only the last rows.
const SUMMARY_LABELS: &str = "average, avg, mean, count, trung binh";
const FOOTER_STARTS: [&str; 16] = [
    "exported",
    "generated",
    "printed",
    "copyright",
    "confidential",
    "report",
    "end of",
    "note",
    "source",
    "filters",
    "applied filters",
    "nguoi lap",
    "ngay xuat",
    "ngay in",
    "xuat",
    "ghi chu",
];
const MAX_FOOTER_ROWS: usize = 30;
const MAX_LABEL_BYTES: usize = 60;
/// More are counted, not listed.
const MAX_LISTED_ROWS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Suspicion {
    /// Not a lead, wherever it stands.
    Anywhere,
    /// Not a lead if no lead follows.
    AtTheEnd,
}

pub struct FooterFilter {
    /// Of the header.
    width: usize,
    held: Vec<(Row, Suspicion)>,
    /// The first column, while every lead so far has had text in it that is no figure.
    label_column: Option<usize>,
    leads: u64,
    skipped: u64,
    examples: Vec<String>,
}

impl FooterFilter {
    pub fn new(width: usize) -> Self {
        Self { width, held: Vec::new(), label_column: None, leads: 0, skipped: 0, examples: Vec::new() }
    }

    /// Passes `row` to `visit` now, later or never.
    pub fn push(
        &mut self,
        row: &Row,
        visit: &mut impl FnMut(&Row) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let suspicion = self.suspicion(row);
        if suspicion.is_none() || self.held.len() == MAX_FOOTER_ROWS {
            for (held, suspicion) in std::mem::take(&mut self.held) {
                match suspicion {
                    Suspicion::Anywhere => self.skip(&held),
                    Suspicion::AtTheEnd => self.accept(&held, visit)?,
                }
            }
        }
        match suspicion {
            Some(suspicion) => self.held.push((row.clone(), suspicion)),
            None => self.accept(row, visit)?,
        }
        Ok(())
    }

    /// Returns the number of leads, and a note about the rows that were not read.
    pub fn finish(mut self) -> (u64, Option<String>) {
        std::mem::take(&mut self.held).iter().for_each(|(row, _)| self.skip(row));
        let listed = self.examples.join(", ");
        let note = match self.skipped - self.examples.len() as u64 {
            0 => format!("a total, footer or row of units is not read as a lead: {listed}"),
            more => {
                format!("a total, footer or row of units is not read as a lead: {listed} and {more} more")
            }
        };
        (self.leads, (self.skipped > 0).then_some(note))
    }

    fn accept(&mut self, row: &Row, visit: &mut impl FnMut(&Row) -> Result<(), Error>) -> Result<(), Error> {
        let first = row.cells().enumerate().find(|(_, cell)| !is_blank(cell));
        let label_column = first.filter(|(_, cell)| !is_figure(cell)).map(|(column, _)| column);
        self.label_column = label_column.filter(|_| self.leads == 0 || label_column == self.label_column);
        self.leads += 1;
        visit(row)
    }

    fn skip(&mut self, row: &Row) {
        self.skipped += 1;
        if self.examples.len() < MAX_LISTED_ROWS {
            let start = row.cells().find(|cell| !is_blank(cell)).unwrap_or_default();
            self.examples.push(format!("line {} (\"{}\")", row.line, wording::excerpt(start)));
        }
    }

    fn suspicion(&self, row: &Row) -> Option<Suspicion> {
        let filled = || row.cells().filter(|cell| !cell.trim_ascii().is_empty());
        let (first, cells) = (filled().next()?, filled().count());
        if self.leads == 0 && cells < self.width && filled().all(is_unit) {
            return Some(Suspicion::Anywhere);
        }
        let mut texts = filled().filter(|cell| !is_figure(cell));
        match (texts.next(), texts.find(|cell| !is_function_name(cell))) {
            (Some(text), None) if text.len() <= MAX_LABEL_BYTES && self.leads > 0 => {
                // "Total: 300 leads" and "Total (300)" have their label before the figure.
                let label = bare_words(text.split([':', '(']).next().unwrap_or(text));
                // Without its accent, "Cộng" would be the name Công.
                let is_total =
                    is_phrase(&label, TOTAL_LABELS) || (label == "cong" && fold(text).starts_with("cộng"));
                let (starts_row, has_gaps) = (text == first, cells < self.width);
                let is_summary = is_phrase(&label, SUMMARY_LABELS);
                // Excel writes "Facebook Total" below a group, and Salesforce a row of counts below its sums.
                let is_subtotal = (label.ends_with(" total") && 2 * cells <= self.width)
                    || (is_summary && matches!(self.held.last(), Some((_, Suspicion::Anywhere))));
                if (is_total || is_subtotal) && starts_row && has_gaps {
                    return Some(Suspicion::Anywhere);
                }
                // As in "Total 300 leads".
                let before_figure = label.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
                let is_count = is_phrase(before_figure.trim_end(), TOTAL_LABELS);
                if (is_total && (starts_row || has_gaps))
                    || (starts_row && has_gaps && (is_summary || is_count))
                {
                    return Some(Suspicion::AtTheEnd);
                }
            }
            // Sums without a label.
            (None, _) if self.label_column.is_some_and(|column| is_blank(row.as_written(column))) => {
                return Some(Suspicion::AtTheEnd);
            }
            _ => {}
        }
        let is_short = row.width() < self.width;
        let is_sparse =
            cells <= 3 && cells < self.width && (is_short || cells == 1 || 2 * cells < self.width);
        (is_sparse && self.is_remark(row, first)).then_some(Suspicion::AtTheEnd)
    }

    /// `first` is the first text of a row that is mostly empty.
    fn is_remark(&self, row: &Row, first: &str) -> bool {
        let words = bare_words(first) + " ";
        let starts_as_footer =
            FOOTER_STARTS.iter().any(|start| words.strip_prefix(start).is_some_and(|it| it.starts_with(' ')));
        let is_prose = first.trim().contains([' ', ':']);
        !self.held.is_empty()
            || (is_prose
                && (starts_as_footer || row.follows_empty_row || first.starts_with(['#', '(', '©', '*'])))
    }
}

/// A report may say beside a total's label how it was made.
fn is_function_name(cell: &str) -> bool {
    ["sum", "count", "avg"].iter().any(|name| cell.trim_ascii().eq_ignore_ascii_case(name))
}

fn is_unit(cell: &str) -> bool {
    let cell = cell.trim();
    let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) && !is_figure(cell);
    is_bracketed || matches!(fold(cell).as_str(), "-" | "%" | "$" | "đ" | "₫" | "vnd" | "vnđ" | "usd")
}

/// A number, with or without a unit: `79`, `26%`, `$1,200`, `300 leads`.
fn is_figure(cell: &str) -> bool {
    let unsigned = cell.trim().trim_start_matches(['-', '+', '(', '$', '€', '£', '₫']);
    unsigned.is_empty() || unsigned.starts_with(|c: char| c.is_ascii_digit())
}
