//! Applying a rule set to the rows of a sheet.

use chrono::{DateTime, Utc};
use domain::{
    rules::{Award, RuleOutcome, ScoringConfig, UnreadableValue},
    values::notation::Notation,
};

use super::{
    DateSurvey, Row, Sheet, is_birth_date,
    member::{AgeRange, Member},
    reading::{Reading, Readings, rename_fields},
    rule_batch::RuleBatch,
};
use crate::Error;

pub struct RowReader {
    rule_count: usize,
    batches: Vec<RuleBatch>,
    members: Vec<Member>,
    notes: Vec<String>,
    pub ages: AgeRange,
}

impl RowReader {
    /// Reads the whole sheet once if a rule reads a time.
    pub fn new(sheet: &mut Sheet, config: &ScoringConfig, as_of: DateTime<Utc>) -> Result<Self, Error> {
        let mut readings = Readings::new();
        let rules: Vec<_> = config.rules().iter().map(|rule| rename_fields(rule, &mut readings)).collect();
        let (mut members, mut notes) = (Vec::new(), Vec::new());
        for (key, (path, reading)) in readings {
            let Some(column) = sheet.find(&path)? else { continue };
            let name = sheet.columns().name(column);
            if name != path {
                notes.push(format!("the rules read column \"{name}\" as \"{path}\". A live request must send the key \"{path}\" exactly"));
            }
            let reading =
                if reading == Reading::Age && is_birth_date(name) { Reading::Time } else { reading };
            members.push(Member { path, key, column, reading, dates: None, lenient_example: None });
        }
        notes.extend(survey_dates(sheet, &mut members, config.notation())?);
        let batches = RuleBatch::split(config, &rules, &members, as_of);
        Ok(Self { rule_count: rules.len(), batches, members, notes, ages: AgeRange::default() })
    }

    /// Returns what each rule awards to the row's lead, in order.
    pub fn awards(&mut self, row: &Row) -> Vec<Award> {
        let mut awards = vec![Award { outcome: RuleOutcome::NotMatched, points: 0 }; self.rule_count];
        for batch in &mut self.batches {
            self.ages.include(batch.award(row, &mut self.members, &mut awards));
        }
        awards
    }

    pub fn why_unreadable(&mut self, row: &Row, rule_position: usize) -> Option<UnreadableValue> {
        self.batches.iter_mut().find_map(|batch| batch.why_unreadable(row, &mut self.members, rule_position))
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
