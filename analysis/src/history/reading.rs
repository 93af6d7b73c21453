//! The one pass over a sheet, which counts its leads and keeps a sample of them.
//!
//! Converted, lost and open leads are sampled apart, so that a rare outcome is kept whole.

use chrono::{DateTime, Utc};
use domain::{
    lead::Snapshot,
    values::json::{Json, Object},
};
use smol_str::SmolStr;

use super::{
    ExportOptions, Lead, Purpose,
    column::MAX_COLUMNS,
    identity::{self, Head, Repeats, Sighting},
    outcome::Outcomes,
    sample::Sample,
};
use crate::{
    Error,
    sheet::{Row, Sheet},
};

/// The first rows, up to this many or this many bytes, show how leads are told apart.
const HEAD_ROWS: usize = 5_000;
const HEAD_BYTES: usize = 4 << 20;
/// The memory for the sampled leads of each outcome.
const LEARNING_BYTES: usize = 24 << 20;
const SCREENING_BYTES: usize = 8 << 20;
/// Beside the columns that its rules read, a backtest looks for dates in this many.
const BACKTEST_COLUMNS: usize = 200;

/// Returns true if a rule can read the column by its name.
pub fn is_reachable(sheet: &Sheet, column: usize) -> bool {
    let name = sheet.columns().name(column);
    !name.is_empty() && matches!(sheet.find(name), Ok(Some(found)) if found == column)
}

pub struct Reading {
    /// The position and the name of each column that becomes part of a profile.
    fields: Vec<(usize, SmolStr)>,
    width: usize,
    outcome_column: usize,
    now: DateTime<Utc>,
    /// The first rows wait here until they have shown the key columns.
    head: Vec<Row>,
    head_bytes: usize,
    key_columns: Option<Vec<usize>>,
    pub outcomes: Outcomes,
    pub repeats: Repeats,
    /// These two are in the order of `Outcome`. A sampled lead has its line.
    pub samples: [Sample<(u64, Lead)>; 3],
    pub counts: [u64; 3],
}

impl Reading {
    pub fn new(
        sheet: &Sheet,
        outcome_column: usize,
        options: &ExportOptions,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let width = sheet.columns().width();
        let (mut columns, bytes): (Vec<usize>, _) = match purpose {
            Purpose::Learning if width > MAX_COLUMNS => {
                return Err(Error::TooWide { columns: width, limit: MAX_COLUMNS });
            }
            Purpose::Learning => ((0..width).collect(), LEARNING_BYTES),
            Purpose::Backtest(names) => {
                let read = names.iter().filter_map(|name| sheet.find(name).ok().flatten());
                ((0..width.min(BACKTEST_COLUMNS)).chain(read).collect(), SCREENING_BYTES)
            }
        };
        columns.sort_unstable();
        columns.dedup();
        columns.retain(|&column| column != outcome_column && is_reachable(sheet, column));
        Ok(Self {
            fields: columns.into_iter().map(|column| (column, sheet.columns().name(column).into())).collect(),
            width,
            outcome_column,
            now: options.now,
            head: Vec::new(),
            head_bytes: 0,
            key_columns: None,
            outcomes: Outcomes::new(&options.outcome),
            repeats: Repeats::default(),
            samples: [bytes, bytes, SCREENING_BYTES].map(Sample::new),
            counts: [0; 3],
        })
    }

    pub fn push(&mut self, row: &Row) {
        let Some(key_columns) = &self.key_columns else {
            self.head_bytes += (0..self.width).map(|column| 8 + row.cell(column).len()).sum::<usize>();
            self.head.push(row.clone());
            if self.head.len() == HEAD_ROWS || self.head_bytes >= HEAD_BYTES {
                self.flush_head();
            }
            return;
        };
        let outcome = self.outcomes.count(row.cell(self.outcome_column));
        let key = identity::key(key_columns.iter().map(|&column| row.cell(column)));
        match key.map_or(Sighting::First, |key| self.repeats.see(key, row.line, outcome)) {
            Sighting::First => {}
            Sighting::Repeat => return,
            Sighting::Outranks(earlier) => self.counts[earlier as usize] -= 1,
        }
        self.counts[outcome as usize] += 1;
        self.samples[outcome as usize].offer(|| {
            let filled = self.fields.iter().filter(|(column, _)| !row.cell(*column).is_empty());
            let mut members: Vec<_> =
                filled.map(|(column, name)| (name.clone(), row.value(*column))).collect();
            members.shrink_to_fit();
            let text_bytes = |json: &Json| if let Json::Text(text) = json { text.len() } else { 0 };
            let bytes: usize = members.iter().map(|member| size_of_val(member) + text_bytes(&member.1)).sum();
            let snapshot = Snapshot {
                captured_at: self.now,
                lead_profile: Object::new(members).unwrap_or_default(),
                conversations: Vec::new(),
                activity: Default::default(),
            };
            ((row.line, Lead { snapshot, outcome, created_at: None }), size_of::<Lead>() + bytes)
        });
    }

    pub fn flush_head(&mut self) {
        if self.key_columns.is_some() {
            return;
        }
        let rows = std::mem::take(&mut self.head);
        let columns: Vec<usize> =
            self.fields.iter().map(|field| field.0).chain([self.outcome_column]).collect();
        let head = Head {
            names: self.fields.iter().map(|field| field.1.as_str()).chain([""]).collect(),
            rows: rows.iter().map(|row| columns.iter().map(|&it| row.cell(it).trim()).collect()).collect(),
            outcome_column: self.fields.len(),
            outcomes: rows.iter().map(|row| self.outcomes.read(row.cell(self.outcome_column))).collect(),
        };
        self.key_columns = Some(head.key_columns().into_iter().map(|it| columns[it]).collect());
        rows.iter().for_each(|row| self.push(row));
    }
}
