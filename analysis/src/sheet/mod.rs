//! A table of leads, as analysts have it: CSV or xlsx, with titles, totals and dates in any order.
//!
//! A sheet is never held in memory. A command that needs two looks at it reads it twice.

mod columns;
mod dates;
mod delimited;
mod footer;
mod header;
mod member;
mod normalizer;
mod profile;
mod read_ahead;
mod reading;
mod row;
mod rule_batch;
mod source;
mod workbook;

use std::{fs::File, ops::ControlFlow};

pub use self::source::SheetOptions;
pub(crate) use self::{
    columns::{Columns, Nearest},
    dates::{DateReader, DateSurvey, is_birth_date},
    member::AgeRange,
    profile::RowReader,
    row::Row,
};
use self::{delimited::ShapeCheck, footer::FooterFilter, header::Header, source::Source};
use crate::Error;

pub struct Sheet {
    source: Source,
    header: Header,
    notes: Vec<String>,
}

impl Sheet {
    /// `wanted` are the names of columns by which the header, and in a workbook the sheet, is recognised.
    pub fn open(file: File, options: &SheetOptions, wanted: &[&str]) -> Result<Self, Error> {
        let mut wanted = wanted.to_vec();
        wanted.sort_unstable();
        wanted.dedup();
        let (source, header, sheet_note) = Source::open(file, options, &wanted)?;
        let title_note = (header.rows_above > 0).then(|| {
            format!("the header is on line {}, and the lines above it are not read as leads", header.row.line)
        });
        Ok(Self { source, header, notes: sheet_note.into_iter().chain(title_note).collect() })
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.header.columns
    }

    /// The position of a column, if there is one of that name.
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>, Error> {
        self.columns().position(name).map_err(|error| error.at(self.header.row.line))
    }

    pub(crate) fn require(&self, role: &'static str, name: &str) -> Result<usize, Error> {
        self.columns().require(role, name).map_err(|error| error.at(self.header.row.line))
    }

    /// What the reader should know about how the sheet was read, so far.
    pub(crate) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Every row below the header is visited, is empty, is named in a note, or fails with its line and the cause.
    pub(crate) fn for_each_lead(
        &mut self,
        task: &'static str,
        mut visit: impl FnMut(&Row) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Header { row: header, columns, .. } = &self.header;
        let mut shape = self.source.delimiter().map(|it| ShapeCheck::new(it, header, columns.width()));
        let mut visit_lead = |row: &Row| {
            shape.as_mut().map_or(Ok(()), |shape| shape.check(row))?;
            if columns.are_repeated_by(row.cells()) { Err(Error::RepeatedHeader) } else { visit(row) }
        };
        let mut visit_lead = |row: &Row| visit_lead(row).map_err(|error| error.at(row.line));
        let mut footers = FooterFilter::new(columns.width());
        let source_note = self.source.read_rows(task, &mut |row| {
            if row.line > header.line {
                footers.push(row, &mut visit_lead)?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let (leads, footer_note) = footers.finish();
        for note in [source_note, shape.and_then(|shape| shape.note()), footer_note].into_iter().flatten() {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        if leads == 0 { Err(Error::NoLeads(header.line)) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests;
