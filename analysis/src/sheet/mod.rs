//! A table of leads, as people have it: CSV or a workbook, with titles, totals and footers around the leads.
//!
//! This module finds the leads and hands over their cells. What a cell means is for `domain` to say, as it does for
//! a request. A sheet is not held in memory: the first pass works out its shape, and later ones visit its leads.

mod ages;
mod columns;
mod dates;
mod delimited;
mod error;
mod header;
mod normalizer;
mod numbers;
mod progress;
mod read_ahead;
mod row;
mod row_reader;
mod rule_batch;
mod shape;
mod source;
mod survey;
mod workbook;

use std::fs::File;

pub(crate) use self::{
    ages::{AgeRange, is_birth_date},
    columns::{Columns, Nearest},
    dates::DateSurvey,
    row::Row,
    row_reader::RowReader,
};
pub use self::{
    error::{Doubt, Error},
    source::SheetOptions,
};
use self::{header::Header, shape::Shape, source::Source};

pub struct Sheet {
    source: Source,
    header: Header,
    /// The positions of the columns that the caller asked for.
    wanted: Vec<usize>,
    /// The shape is known after the first pass.
    shape: Option<Shape>,
    notes: Vec<String>,
}

impl Sheet {
    /// `wanted` are the names of columns by which the header, and in a workbook the sheet, is recognised.
    pub fn open(file: File, options: &SheetOptions, wanted: &[&str]) -> Result<Self, Error> {
        let (source, header, sheet_note) = Source::open(file, options, wanted)?;
        let title_note = (header.rows_above > 0).then(|| {
            format!("the header is on line {}, and the lines above it are not read as leads", header.line)
        });
        let wanted = wanted.iter().filter_map(|name| header.columns.position(name).ok().flatten()).collect();
        Ok(Self {
            source,
            header,
            wanted,
            shape: None,
            notes: sheet_note.into_iter().chain(title_note).collect(),
        })
    }

    /// `report` takes the name of a pass, the bytes done and those of the file. Each pass ends with the two equal.
    pub fn on_progress(&mut self, report: impl Fn(&'static str, u64, u64) + Send + Sync + 'static) {
        self.source.on_progress = Box::new(report);
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.header.columns
    }

    /// Returns the position of a column, if there is one of that name.
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>, Error> {
        self.columns().position(name).map_err(|error| error.at(self.header.line))
    }

    pub(crate) fn require(&self, role: &'static str, name: &str) -> Result<usize, Error> {
        self.columns().require(role, name).map_err(|error| error.at(self.header.line))
    }

    pub(crate) fn require_for_rules(&self, name: &str) -> Result<usize, Error> {
        let missing =
            || Error::NoColumnForRules { name: name.to_owned(), advice: self.columns().advice(name) };
        self.find(name)?.ok_or_else(|| missing().at(self.header.line))
    }

    /// Returns what the reader should know about how the sheet was read, so far.
    pub(crate) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Visits every lead. If the shape of the sheet is unclear, it fails before the first.
    pub(crate) fn for_each_lead<E: From<Error>>(
        &mut self,
        task: &'static str,
        mut visit: impl FnMut(&Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let shape = match self.shape.take() {
            Some(shape) => shape,
            None => self.find_shape(&mut |_| {})?,
        };
        let mut outcome = Ok(());
        self.shape.insert(shape).read_leads(&mut self.source, &self.header, task, &mut |row| {
            outcome = visit(row);
            outcome.is_ok()
        })?;
        outcome
    }

    /// Shows `observe` the rows that may be leads. That saves a pass, because it can share the first.
    fn skim(&mut self, observe: &mut dyn FnMut(&Row)) -> Result<(), Error> {
        if self.shape.is_none() {
            self.shape = Some(self.find_shape(observe)?);
            return Ok(());
        }
        self.for_each_lead("Checking", |row| {
            observe(row);
            Ok(())
        })
    }

    fn find_shape(&mut self, observe: &mut dyn FnMut(&Row)) -> Result<Shape, Error> {
        let (shape, notes) = Shape::find(&mut self.source, &self.header, &self.wanted, observe)?;
        self.notes.extend(notes);
        Ok(shape)
    }
}

#[cfg(test)]
mod tests;
