//! The leads of the CRM's export, by id. Only a hash of each id is kept, so that millions of leads fit in memory.

use domain::values::{blank::is_blank, moment::Moment, notation::Notation};

use super::RunsOptions;
use crate::{
    Error,
    history::{Note, Outcome, OutcomeCount, identity, outcome::Outcomes},
    sheet::{DateSurvey, Sheet},
    words::excerpt,
};

const MAX_LEADS: usize = 2_000_000;

pub(super) struct KnownLead {
    key: u64,
    pub outcome: Outcome,
    pub outcome_date: Option<Moment>,
}

pub struct KnownLeads {
    /// The leads are sorted by key.
    pub(super) leads: Vec<KnownLead>,
    pub(super) outcomes: Vec<OutcomeCount>,
    pub(super) notes: Vec<Note>,
}

impl KnownLeads {
    /// A lead with several rows has converted if any of them says so, and on the earliest such date.
    pub fn read(sheet: &mut Sheet, options: &RunsOptions) -> Result<Self, Error> {
        let id_column = sheet.require("id", &options.id)?;
        let outcome_column = sheet.require("outcome", &options.outcome.name)?;
        let mut notes = Vec::new();
        let survey = |name: &String| DateColumn::survey(sheet, name, options.notation, &mut notes);
        let dates = options.outcome_date.as_ref().map(survey).transpose()?;
        let (mut outcomes, mut leads, mut without_id) = (Outcomes::new(&options.outcome), Vec::new(), 0);
        sheet.for_each_lead("Reading outcomes", |row| {
            let outcome = outcomes.count(row.cell(outcome_column));
            let date =
                dates.as_ref().filter(|_| outcome != Outcome::Open).map(|it| it.read(row.cell(it.position)));
            let outcome_date = date.transpose().map_err(|error| error.at(row.line))?.flatten();
            match identity::key([row.cell(id_column)].into_iter()) {
                Some(_) if leads.len() == MAX_LEADS => return Err(Error::TooManyLeads(MAX_LEADS)),
                Some(key) => leads.push(KnownLead { key, outcome, outcome_date }),
                None => without_id += 1,
            }
            Ok(())
        })?;
        let rows = leads.len();
        leads.sort_unstable_by_key(|it| (it.key, it.outcome, it.outcome_date.is_none(), it.outcome_date));
        leads.dedup_by_key(|lead| lead.key);
        let repeated = (rows - leads.len()) as u64;
        notes.extend(sheet.notes().iter().cloned().map(Note::Sheet));
        notes.extend((without_id > 0).then_some(Note::WithoutId(without_id)));
        notes.extend((repeated > 0).then_some(Note::RepeatedRows(repeated)));
        Ok(Self { leads, outcomes: outcomes.finish()?, notes })
    }

    pub(super) fn position(&self, id: &str) -> Option<usize> {
        let key = identity::key([id].into_iter())?;
        self.leads.binary_search_by_key(&key, |lead| lead.key).ok()
    }
}

struct DateColumn {
    name: String,
    position: usize,
    notation: Notation,
}

impl DateColumn {
    fn survey(
        sheet: &mut Sheet,
        name: &str,
        notation: Notation,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let (position, mut survey) = (sheet.require("outcome date", name)?, DateSurvey::default());
        sheet.for_each_lead("Checking dates", |row| {
            survey.observe(row, position);
            Ok::<_, Error>(())
        })?;
        let (notation, note) = survey.settle(name, notation)?;
        notes.extend(note.map(Note::Sheet));
        Ok(Self { name: name.to_owned(), position, notation })
    }

    fn read(&self, cell: &str) -> Result<Option<Moment>, Error> {
        let unreadable = |_| Error::NotADate { column: self.name.clone(), value: excerpt(cell) };
        if is_blank(cell) {
            Ok(None)
        } else {
            self.notation.moment(cell.trim()).map(Some).map_err(unreadable)
        }
    }
}
