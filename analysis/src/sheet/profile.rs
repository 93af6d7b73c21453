//! Giving a row to the rule engine as a `lead_profile`.

use chrono::{DateTime, Utc};
use domain::{
    lead::Snapshot,
    rules::{Lead, ScoringConfig},
    values::{
        decimal::Decimal,
        json::{Json, Object},
        notation::Notation,
    },
};

use super::{
    DateReader, DateSurvey, Row, Sheet, is_birth_date,
    reading::{Reading, Readings, rename_fields},
};
use crate::{Error, wording::excerpt};

/// One member of the profile.
struct Member {
    /// As the rules spell it.
    path: String,
    column: usize,
    reading: Reading,
    dates: Option<DateReader>,
    /// The first cell that a live request could not send as it is.
    lenient_example: Option<String>,
}

/// How the dates that rules measure ages from lie around the as-of time.
#[derive(Clone, Copy, Default)]
pub struct AgeRange {
    pub dates: u64,
    pub after_as_of: u64,
    pub latest: Option<DateTime<Utc>>,
}

pub struct RowReader {
    /// The caller's rules, with their fields renamed.
    config: ScoringConfig,
    /// Reused for every row. Its profile holds only `members`, in the same order.
    snapshot: Snapshot,
    members: Vec<Member>,
    notes: Vec<String>,
    pub ages: AgeRange,
}

impl RowReader {
    /// Reads the whole sheet once if a rule reads a time.
    pub fn new(sheet: &mut Sheet, config: &ScoringConfig, as_of: DateTime<Utc>) -> Result<Self, Error> {
        let mut readings = Readings::new();
        let rules = config.rules().iter().map(|rule| rename_fields(rule, &mut readings)).collect();
        let (mut members, mut keys, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (key, (path, reading)) in readings {
            let Some(column) = sheet.find(&path)? else { continue };
            let name = sheet.columns().name(column);
            if name != path {
                notes.push(format!("the rules read column \"{name}\" as \"{path}\". A live request must send the key \"{path}\" exactly"));
            }
            let reading =
                if reading == Reading::Age && is_birth_date(name) { Reading::Time } else { reading };
            members.push(Member { path, column, reading, dates: None, lenient_example: None });
            keys.push((key.into(), Json::Null));
        }
        notes.extend(survey_dates(sheet, &mut members, config.notation())?);
        let lead_profile = Object::new(keys).expect("the keys of a map are distinct");
        let snapshot = Snapshot { captured_at: as_of, lead_profile, conversations: Vec::new() };
        Ok(Self { config: config.with_rules(rules), snapshot, members, notes, ages: AgeRange::default() })
    }

    /// The config that `inspect` gets has the same rules, in the same order, as the caller's.
    pub fn inspect<T>(
        &mut self,
        row: &Row,
        inspect: impl FnOnce(&Lead, &ScoringConfig, &Snapshot) -> T,
    ) -> T {
        let Self { config, snapshot, members, ages, .. } = self;
        for (value, member) in snapshot.lead_profile.values_mut().zip(members) {
            *value = member.read(row, config, snapshot.captured_at, ages);
        }
        Lead::inspect(snapshot, config, |lead| inspect(lead, config, snapshot))
    }

    /// Where the rules work on this sheet but would not on a live request with the same names and values.
    pub fn notes(&self) -> Vec<String> {
        let of_cells = self.members.iter().filter_map(|member| {
            let (path, example) = (&member.path, member.lenient_example.as_ref()?);
            let live_form = match member.reading {
                _ if example.starts_with('\'') => "the value without the apostrophe",
                _ if matches!(example.as_str(), "NULL" | "null" | "\\N") => "null",
                Reading::Boolean => "true or false",
                _ => "an ISO date or time, such as 2026-09-30 or 2026-09-30T08:00:00Z",
            };
            Some(format!("\"{path}\" has values such as \"{example}\", which only a file may hold. A live request must send {live_form}"))
        });
        let mut notes: Vec<String> = self.notes.iter().cloned().chain(of_cells).collect();
        notes.dedup();
        notes
    }
}

impl Member {
    fn read(&mut self, row: &Row, config: &ScoringConfig, as_of: DateTime<Utc>, ages: &mut AgeRange) -> Json {
        let (cell, written, notation) =
            (row.cell(self.column), row.as_written(self.column), config.notation());
        let is_first = self.lenient_example.is_none();
        let mut is_lenient = is_first && cell.len() != written.len() && !config.is_blank(written);
        let value = match (self.reading, self.dates) {
            (Reading::Boolean, _) => read_letter(cell)
                .filter(|_| !config.is_blank(cell))
                .inspect(|_| is_lenient = true)
                .map(Json::Bool),
            (_, Some(dates)) => dates.read(cell).filter(|_| !config.is_blank(cell)).map(|moment| {
                is_lenient |= is_first && notation.moment(cell) != Some(moment);
                if self.reading == Reading::Age {
                    let time = moment.end_in(config.timezone);
                    ages.dates += 1;
                    ages.after_as_of += u64::from((time - as_of).num_days() > 0);
                    ages.latest = ages.latest.max(Some(time));
                }
                Json::Text(moment.to_string().into())
            }),
            _ => row.is_number(self.column).then(|| Decimal::parse_plain(cell).map(Json::Number)).flatten(),
        };
        if is_lenient && is_first {
            self.lenient_example = Some(excerpt(written));
        }
        value.unwrap_or_else(|| Json::Text(cell.into()))
    }
}

/// As the engine reads it, or as PostgreSQL writes it.
pub fn read_boolean(cell: &str, notation: Notation) -> Option<bool> {
    read_letter(cell).or_else(|| notation.boolean(cell))
}

fn read_letter(cell: &str) -> Option<bool> {
    match cell.trim() {
        "t" | "T" => Some(true),
        "f" | "F" => Some(false),
        _ => None,
    }
}

/// Gives each member that is read as a time its reader, and returns notes.
fn survey_dates(sheet: &mut Sheet, members: &mut [Member], notation: Notation) -> Result<Vec<String>, Error> {
    let times = members.iter_mut().filter(|member| matches!(member.reading, Reading::Time | Reading::Age));
    let mut surveys: Vec<_> = times.map(|member| (member, DateSurvey::default())).collect();
    if !surveys.is_empty() {
        sheet.for_each_lead("Checking dates", |row| {
            surveys.iter_mut().for_each(|(member, survey)| survey.observe(row.line, row.cell(member.column)));
            Ok(())
        })?;
    }
    let mut notes = Vec::new();
    for (member, survey) in surveys {
        let (reader, note) = survey.reader(sheet.columns().name(member.column), notation)?;
        member.dates = Some(reader);
        notes.extend(note);
    }
    Ok(notes)
}
