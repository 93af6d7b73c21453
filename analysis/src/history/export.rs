//! A CRM's export becomes leads. It shows each lead as it is today, so its dates and late columns hold hindsight.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use domain::{rules::ScoringConfig, values::moment::Moment};

use super::{
    Choices, Column, Content, History, Judged, LeftOut, Note, Origin, Outcome, OutcomeColumn, Reason,
    Scorable, Scored, Screening, column,
    identity::Repeats,
    notation,
    outcome::Outcomes,
    reading::{Reading, is_reachable},
    sample::Sample,
};
use crate::{
    Error,
    sheet::{AgeRange, Columns, RowReader, Sheet, is_birth_date},
    statistics::Tally,
    words::{has_phrase, is_phrase},
};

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
        let left_out = left_out.collect();
        Ok(Screening { left_out, ..screening })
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
        Ok(())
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
