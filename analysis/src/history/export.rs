//! A CRM's export becomes leads. It shows each lead as it is today, so its dates and late columns hold hindsight.
//!
//! The sheet is read once into a [`History`]. Converted, lost and open leads are sampled apart, so that a rare outcome
//! is kept whole.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use domain::{
    lead::Snapshot,
    rules::ScoringConfig,
    values::{
        json::{Json, Object},
        moment::Moment,
    },
};

use smol_str::SmolStr;

use super::{
    Choices, Column, Content, History, Judged, Lead, LeftOut, Note, Origin, Outcome, OutcomeColumn, Reason,
    Scorable, Scored, Screening,
    column::{self, MAX_COLUMNS},
    identity::{self, Head, Repeats, Sighting},
    notation,
    outcome::Outcomes,
    sample::Sample,
};
use crate::{
    Error,
    sheet::{AgeRange, Columns, Row, RowReader, Sheet, is_birth_date},
    statistics::Tally,
    wording::{has_phrase, is_phrase},
};

/// The first rows, up to this many or this many bytes, show how leads are told apart.
const HEAD_ROWS: usize = 5_000;
const HEAD_BYTES: usize = 4 << 20;
/// The memory for the sampled leads of each outcome.
const LEARNING_BYTES: usize = 32 << 20;
const SCREENING_BYTES: usize = 8 << 20;
/// Beside the columns that its rules read, a backtest looks for dates in this many.
const BACKTEST_COLUMNS: usize = 200;
const CREATION_WORDS: &str = "created, create, creation, createdate, entered, added, submitted, received, first contact, \
    first seen, lead date, inquiry date, enquiry date, ngay tao, thoi gian tao, ngay nhap lieu, ngay tiep nhan, ngay nhan";
const CREATION_NAMES: &str = "date, timestamp, ngay, thoi gian, dau thoi gian, ngay nhap";

/// The `captured_at` of every lead of a sheet.
#[derive(Clone, Copy)]
pub struct AsOf {
    pub time: DateTime<Utc>,
    /// It is false where the time is only the present.
    pub was_chosen: bool,
}

pub struct ExportOptions {
    pub outcome: OutcomeColumn,
    /// The default is the end of the latest date in the file that is not after `now`.
    pub as_of: Option<Moment>,
    pub now: DateTime<Utc>,
}

pub enum Purpose<'a> {
    Learning,
    /// The rules read these columns. Only a small sample is kept, to find hindsight in them.
    Backtest(&'a [&'a str]),
}

pub struct Export {
    pub history: History,
    pub as_of: AsOf,
    /// How the dates that rules take ages from lie around that time, once the leads have been scored.
    pub ages: AgeRange,
    sheet: Sheet,
    outcome_column: usize,
    outcomes: Outcomes,
    repeats: Repeats,
    origin: Origin,
}

impl Export {
    /// Values are read by the options of `config`.
    pub fn read(
        mut sheet: Sheet,
        options: &ExportOptions,
        config: &ScoringConfig,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let outcome_column = sheet.require("outcome", &options.outcome.name)?;
        let mut reading = Reading::new(&sheet, outcome_column, options, purpose)?;
        sheet.for_each_lead("Reading", |row| {
            reading.push(row);
            Ok::<_, Error>(())
        })?;
        reading.flush_head();
        let Reading { outcomes, mut repeats, samples, counts: [converted, lost, open], .. } = reading;
        let counts = outcomes.finish()?;
        repeats.finish();

        let mut rows: Vec<_> = samples.into_iter().flat_map(Sample::into_items).collect();
        rows.retain(|(line, _)| !repeats.is_passed_over(*line));
        rows.sort_by_key(|(line, _)| *line);
        let sample = History::new(rows.into_iter().map(|(_, lead)| lead).collect(), config);
        let mut history =
            History { all: Tally { leads: converted + lost, converted }, all_open: open, ..sample };
        let (as_of, judged) = choose_as_of(&history, options, config.timezone);
        set_times(&mut history, as_of.time, config.timezone);

        let notes = (repeats.count > 0).then_some(Note::RepeatedRows(repeats.count)).into_iter().collect();
        let origin = Origin { judged, outcomes: counts, notes };
        Ok(Self {
            history,
            as_of,
            ages: AgeRange::default(),
            sheet,
            outcome_column,
            outcomes,
            repeats,
            origin,
        })
    }

    pub fn origin(&self) -> Origin {
        let of_sheet = self.sheet.notes().iter().cloned().map(Note::Sheet);
        Origin { notes: of_sheet.chain(self.origin.notes.iter().cloned()).collect(), ..self.origin.clone() }
    }

    pub(crate) fn columns(&self) -> &Columns {
        self.sheet.columns()
    }

    pub(crate) fn outcome_column(&self) -> usize {
        self.outcome_column
    }

    /// The values that were named as outcomes, and that no lead has.
    pub(crate) fn unseen_outcomes(&self) -> Vec<(String, Outcome)> {
        self.outcomes.unseen()
    }

    /// Gives `config` the options that this file's values need, and reads the values again by them.
    pub fn settle_notation(&mut self, config: &mut ScoringConfig, choices: &Choices) {
        let may_be_used = |column: &&Column| {
            !matches!(column.content, Content::Dates { .. })
                || is_birth_date(column.name())
                || choices.keeps(column)
        };
        let columns: Vec<&Column> = self.history.columns.iter().filter(may_be_used).collect();
        let settled = notation::settle(&columns, config.notation());
        if settled != config.notation() {
            (config.locale, config.thousands_separator) = (settled.locale, settled.thousands_separator);
            self.history.columns.clear();
            self.history.columns = column::read_all(&self.history.leads, config);
            self.origin.notes.push(Note::OptionsSet(settled));
        }
    }

    /// Every column of the file is usable, or left out with its reason, or the outcome. They come in the file's order.
    pub fn screen(&self, choices: &Choices) -> Result<Screening, Error> {
        let positions = |role, names: &[String]| -> Result<Vec<usize>, Error> {
            names.iter().map(|name| Ok(self.sheet.require(role, name)?)).collect()
        };
        let (ignored, kept) = (positions("ignored", &choices.ignore)?, positions("kept", &choices.keep)?);
        if let Some(&both) = kept.iter().find(|column| ignored.contains(column)) {
            return Err(Error::IgnoredAndKept(self.columns().name(both).to_owned()));
        }
        let screening = Screening::new(&self.history, choices);
        let left_out =
            (0..self.columns().width()).filter(|&it| it != self.outcome_column).filter_map(|position| {
                let name = self.columns().name(position);
                let reason = match screening.left_out.iter().find(|it| it.column == name) {
                    _ if name.is_empty() => return None,
                    _ if !is_reachable(&self.sheet, position) => Reason::NoNameOfItsOwn,
                    Some(left_out) => left_out.reason,
                    None if self.history.columns.iter().any(|column| column.name() == name) => return None,
                    None => Reason::Empty,
                };
                Some(LeftOut { column: name.to_owned(), reason })
            });
        Ok(Screening { left_out: left_out.collect(), usable: screening.usable })
    }
}

/// This scores every lead of the sheet and not just the sample, in memory that does not grow with their number.
impl Scorable for Export {
    fn score_each(&mut self, configs: &[&ScoringConfig], visit: &mut dyn FnMut(Scored)) -> Result<(), Error> {
        let mut readers = Vec::new();
        for config in configs {
            readers.push(RowReader::new(&mut self.sheet, config, self.as_of.time)?);
        }
        self.sheet.for_each_lead("Scoring", |row| {
            let outcome = self.outcomes.read(row.cell(self.outcome_column));
            if outcome != Outcome::Open && !self.repeats.is_passed_over(row.line) {
                let awards = readers.iter_mut().map(|reader| reader.awards(row)).collect();
                let why_unreadable = &mut |rule| readers[0].why_unreadable(row, rule);
                visit(Scored {
                    converted: outcome == Outcome::Converted,
                    awards,
                    why_unreadable,
                    stored: None,
                });
            }
            Ok::<_, Error>(())
        })?;
        if self.ages.dates == 0 {
            self.ages = readers[0].ages;
        }
        for note in readers[0].notes().iter().map(|note| Note::Sheet(note.to_string())) {
            if !self.origin.notes.contains(&note) {
                self.origin.notes.push(note);
            }
        }
        Ok(())
    }
}

fn is_reachable(sheet: &Sheet, column: usize) -> bool {
    let name = sheet.columns().name(column);
    !name.is_empty() && matches!(sheet.find(name), Ok(Some(found)) if found == column)
}

/// The one pass over the sheet.
struct Reading {
    /// The position and the name of each column that becomes part of a profile.
    fields: Vec<(usize, SmolStr)>,
    width: usize,
    outcome_column: usize,
    now: DateTime<Utc>,
    /// The first rows wait here until they have shown the key columns.
    head: Vec<Row>,
    head_bytes: usize,
    key_columns: Option<Vec<usize>>,
    outcomes: Outcomes,
    repeats: Repeats,
    /// These two are in the order of [`Outcome`]. A sampled lead has its line.
    samples: [Sample<(u64, Lead)>; 3],
    counts: [u64; 3],
}

impl Reading {
    fn new(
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

    fn push(&mut self, row: &Row) {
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

    fn flush_head(&mut self) {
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

/// Each column of dates other than birth dates, with the moment of each of its values.
fn dates(columns: &[Column]) -> impl Iterator<Item = (&Column, &[Option<Moment>])> {
    columns.iter().filter_map(|column| match &column.content {
        Content::Dates { moments, .. } if !is_birth_date(column.name()) => Some((column, moments.as_slice())),
        _ => None,
    })
}

fn choose_as_of(history: &History, options: &ExportOptions, zone: Tz) -> (AsOf, Judged) {
    let day = |time: DateTime<Utc>| time.with_timezone(&zone).date_naive();
    let today = day(options.now);
    let moments = dates(&history.columns).flat_map(|(_, moments)| moments.iter().flatten());
    let latest = moments.map(|moment| day(moment.end_in(zone))).filter(|&it| it <= today).max();
    match (options.as_of.map(|given| given.end_in(zone)), latest) {
        (Some(time), _) => (AsOf { time, was_chosen: true }, Judged::OnGivenDay(day(time))),
        (None, Some(latest)) => {
            (AsOf { time: Moment::Day(latest).end_in(zone), was_chosen: true }, Judged::OnLatestDate(latest))
        }
        (None, None) => (AsOf { time: options.now, was_chosen: false }, Judged::Today(today)),
    }
}

fn set_times(history: &mut History, as_of: DateTime<Utc>, zone: Tz) {
    let is_creation = |(column, _): &(&Column, _)| {
        let is_named_so =
            has_phrase(&column.words, CREATION_WORDS) || is_phrase(&column.words, CREATION_NAMES);
        is_named_so && column.filled().leads >= 9 * column.values[0].tally.leads
    };
    // Of several such columns, the earliest is when the lead came.
    let creation: Vec<_> = dates(&history.columns).filter(is_creation).collect();
    for (position, lead) in history.leads.iter_mut().enumerate() {
        let moments =
            creation.iter().filter_map(|(column, moments)| moments[column.codes[position] as usize]);
        lead.created_at = moments.map(|moment| moment.end_in(zone)).min();
        lead.snapshot.captured_at = as_of;
    }
}
