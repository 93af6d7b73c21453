//! The leads of the CRM's export, by id.

use std::collections::{HashMap, hash_map::Entry};

use domain::values::{moment::Moment, notation::Notation, text::is_blank};

use super::RunsPlan;
use crate::{
    Error,
    backtest::Outcomes,
    sheet::{DateReader, DateSurvey, Sheet},
    wording::{self, excerpt},
};

pub struct KnownLead {
    line: u64,
    pub converted: bool,
    pub outcome_date: Option<Moment>,
}

pub struct KnownLeads {
    pub by_id: HashMap<String, KnownLead>,
    pub notes: Vec<String>,
}

impl KnownLeads {
    pub fn read(
        sheet: &mut Sheet,
        plan: &RunsPlan,
        outcomes: &mut Outcomes,
        notation: Notation,
    ) -> Result<Self, Error> {
        let (id_column, outcome_column) =
            (sheet.require("id", &plan.id)?, sheet.require("outcome", &plan.outcome.name)?);
        let mut notes = Vec::new();
        let dates = plan
            .outcome_date
            .as_ref()
            .map(|name| DateColumn::survey(sheet, name, notation, &mut notes))
            .transpose()?;
        let (mut by_id, mut repeated, mut without_id) = (HashMap::new(), 0, 0);
        sheet.for_each_lead("Reading outcomes", |row| {
            let Some(converted) = outcomes.read(row.cell(outcome_column))? else { return Ok(()) };
            let outcome_date =
                dates.as_ref().map(|dates| dates.read(row.cell(dates.position))).transpose()?.flatten();
            match by_id.entry(row.cell(id_column).trim().to_owned()) {
                Entry::Vacant(entry) if entry.key().is_empty() => without_id += 1,
                Entry::Vacant(entry) => {
                    _ = entry.insert(KnownLead { line: row.line, converted, outcome_date })
                }
                Entry::Occupied(first) if first.get().converted == converted => repeated += 1,
                Entry::Occupied(first) => {
                    return Err(Error::ConflictingOutcomes {
                        id: excerpt(first.key()),
                        line: first.get().line,
                    });
                }
            }
            Ok(())
        })?;
        outcomes.require_some()?;
        notes.extend(
            (without_id > 0).then(|| format!("left out for having no id: {}", wording::leads(without_id))),
        );
        notes.extend(
            (repeated > 0).then(|| format!("rows that repeat an id, and are counted once: {repeated}")),
        );
        Ok(Self { by_id, notes: [sheet.notes(), &notes].concat() })
    }
}

struct DateColumn<'a> {
    name: &'a str,
    position: usize,
    reader: DateReader,
}

impl<'a> DateColumn<'a> {
    fn survey(
        sheet: &mut Sheet,
        name: &'a str,
        notation: Notation,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let (position, mut survey) = (sheet.require("outcome date", name)?, DateSurvey::default());
        sheet.for_each_lead("Checking dates", |row| {
            survey.observe(row.line, row.cell(position));
            Ok(())
        })?;
        let (reader, note) = survey.reader(name, notation)?;
        notes.extend(note);
        Ok(Self { name, position, reader })
    }

    fn read(&self, cell: &str) -> Result<Option<Moment>, Error> {
        match self.reader.read(cell) {
            None if !is_blank(cell) => {
                Err(Error::NotADate { column: self.name.to_owned(), value: excerpt(cell) })
            }
            date => Ok(date),
        }
    }
}
