//! Deciding what a column holds: dates, numbers, yes and no, lists or categories.

use std::collections::HashSet;

use chrono::{DateTime, Datelike, Month, Utc};
use domain::values::{
    decimal::Decimal,
    json::Json,
    moment::Moment,
    notation::{DateOrder, Notation, Unreadable},
    text::fold,
};

use super::{Column, Value, screening::is_named_as_id};
use crate::{sheet::is_birth_date, words::has_phrase};

/// A column holds numbers if this share of its values are numbers, or the smaller share and many different ones.
const MOSTLY_NUMBERS: f64 = 0.8;
const PARTLY_NUMBERS: f64 = 0.35;
const MANY_NUMBERS: usize = 10;
/// Even a few dates would give rules that name fixed days, if they were taken for categories.
const SOME_DATES: f64 = 0.2;
/// An amount reads as a count of days or seconds by chance, so nearly all of a column must.
const ALL_TIMESTAMPS: f64 = 0.95;
const TIME_WORDS: &str =
    "date, time, timestamp, at, on, created, last, first, since, ts, epoch, ngay, luc, thoi gian";
/// A column of lists repeats no more choices than this. Addresses and sentences do.
const MAX_CHOICES: usize = 120;

/// Each list has an entry for each of the column's values.
pub enum Content {
    /// `order` is set where the column's own dates settle what the options leave open.
    Dates {
        moments: Vec<Option<Moment>>,
        order: Option<DateOrder>,
    },
    Numbers(Vec<Option<f64>>),
    /// Most values are like `500.000`, and nothing says whether the dot parts thousands.
    UnclearNumbers,
    YesNo(Vec<Option<bool>>),
    /// The values are lists. `separator` is `None` if the rule engine recognises them without one.
    Lists {
        separator: Option<&'static str>,
    },
    /// Text, or numbers that are codes.
    Text,
}

impl Content {
    pub(super) fn of(column: &Column, notation: Notation, now: DateTime<Utc>) -> Self {
        if column.values.iter().any(|value| matches!(value.json, Json::List(_))) {
            return Self::Lists { separator: None };
        }
        dates(column, notation, now)
            .or_else(|| numbers(column, notation))
            .or_else(|| yes_and_no(column, notation))
            .or_else(|| lists(column))
            .unwrap_or(Self::Text)
    }
}

impl Value {
    pub fn number(&self, notation: Notation) -> Result<Decimal, Unreadable> {
        match &self.json {
            Json::Number(number) => Ok(number.clone()),
            _ => notation.number(&self.text()),
        }
    }

    fn moment(&self, notation: Notation) -> Result<Moment, Unreadable> {
        match &self.json {
            Json::Number(number) => notation.timestamp(number),
            _ => notation.moment(&self.text()),
        }
    }
}

fn dates(column: &Column, notation: Notation, now: DateTime<Utc>) -> Option<Content> {
    let is_named_so = has_phrase(&column.words, TIME_WORDS) || is_birth_date(column.name());
    let years = if is_named_so { 1900..=2099 } else { now.year() - 10..=now.year() + 1 };
    let is_timestamp = |value: &Value| {
        value.moment(notation).is_ok_and(|moment| years.contains(&moment.end_in(notation.timezone).year()))
    };
    let is_written_date = |value: &Value| {
        use Unreadable::{AmbiguousDate, OtherDateOrder};
        let text = value.text();
        let is_date = matches!(value.moment(notation), Ok(_) | Err(AmbiguousDate | OtherDateOrder));
        // A shorter one is a timetable such as `2-4-6`, or a version.
        value.number(notation).is_err() && ((is_date && text.len() > 6) || is_month(&text))
    };
    if column.share(is_written_date) < SOME_DATES && column.share(is_timestamp) < ALL_TIMESTAMPS {
        return None;
    }
    let read = |date_order| -> Vec<Option<Moment>> {
        column.values.iter().map(|value| value.moment(Notation { date_order, ..notation }).ok()).collect()
    };
    let readable = |moments: &[Option<Moment>]| moments.iter().flatten().count();
    let moments = read(None);
    if readable(&moments) < column.values.len() - 1 {
        let mut orders = [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| (read(Some(order)), order));
        orders.sort_by_key(|(moments, _)| readable(moments));
        let [(worse, _), (better, order)] = orders;
        if readable(&better) > readable(&worse).max(readable(&moments)) {
            return Some(Content::Dates { moments: better, order: Some(order) });
        }
    }
    Some(Content::Dates { moments, order: None })
}

/// Returns true for a month such as `2026-09` or `Sep-2026`, which no rule can take an age from.
fn is_month(text: &str) -> bool {
    let is_year = |part: &str| part.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let is_month =
        |part: &str| part.parse().is_ok_and(|it: u8| (1..=12).contains(&it)) || part.parse::<Month>().is_ok();
    text.split_once(['/', '-', ' '])
        .is_some_and(|(a, b)| (is_year(a) && is_month(b)) || (is_month(a) && is_year(b)))
}

fn numbers(column: &Column, notation: Notation) -> Option<Content> {
    let share = column.share(|value| value.number(notation).is_ok());
    if share < PARTLY_NUMBERS {
        let unclear = column.share(|value| value.number(notation) == Err(Unreadable::AmbiguousNumber));
        return (share + unclear >= MOSTLY_NUMBERS).then_some(Content::UnclearNumbers);
    }
    let as_float = |value: &Value| value.number(notation).ok()?.to_string().parse().ok();
    let numbers: Vec<Option<f64>> =
        column.values.iter().map(|value| as_float(value).filter(|it: &f64| it.is_finite())).collect();
    if share < MOSTLY_NUMBERS && column.by_number(&numbers).len() < MANY_NUMBERS {
        return None;
    }
    let has_leading_zero = |value: &Value| {
        let text = value.text();
        text.len() > 1 && text.starts_with('0') && text.bytes().all(|it| it.is_ascii_digit())
    };
    let are_codes = numbers.iter().flatten().all(|number| number.fract() == 0.0)
        && (column.share(has_leading_zero) > 0.0 || is_named_as_id(column) || zigzags(column, &numbers));
    Some(if are_codes { Content::Text } else { Content::Numbers(numbers) })
}

/// Returns true if the conversion rate jumps up and down from one number to the next, as it does for codes.
fn zigzags(column: &Column, numbers: &[Option<f64>]) -> bool {
    let mut distinct = column.by_number(numbers);
    if distinct.len() > 50 {
        return false;
    }
    distinct.retain(|(_, tally)| tally.leads >= 30);
    let steps =
        distinct.windows(2).filter_map(|pair| pair[1].1.z_score(pair[0].1)).filter(|step| step.abs() >= 3.0);
    let mut directions: Vec<bool> = steps.map(|step| step > 0.0).collect();
    directions.dedup();
    directions.len() >= 3
}

fn yes_and_no(column: &Column, notation: Notation) -> Option<Content> {
    let answers = column.values[1..].iter().map(|value| notation.boolean(&value.text()).ok().map(Some));
    [Some(None)].into_iter().chain(answers).collect::<Option<_>>().map(Content::YesNo)
}

/// Lists such as `a; b` repeat a few choices in many combinations.
fn lists(column: &Column) -> Option<Content> {
    let is_separator = |&separator: &&str| column.share(|value| value.text().contains(separator)) >= 0.1;
    let separator = [";", "|", ","].into_iter().find(is_separator)?;
    let (mut choices, limit) = (HashSet::new(), MAX_CHOICES.min(column.values.len() - 1));
    for value in &column.values[1..] {
        choices.extend(value.text().split(separator).map(fold).filter(|choice| !choice.is_empty()));
        if choices.len() >= limit {
            return None;
        }
    }
    Some(Content::Lists { separator: Some(separator) })
}
