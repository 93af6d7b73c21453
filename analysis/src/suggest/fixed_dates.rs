//! Finding dates that were not read as ages. As categories or numbers, they would give rules that name fixed days.

use std::ops::RangeInclusive;

use chrono::{DateTime, Month, Utc};

use super::{
    column::{Column, Value},
    conditions::Kind,
};
use crate::wording::excerpt;

/// 1970-01-01, as a spreadsheet counts days.
const EPOCH_SERIAL: i64 = 25_569;
const SECONDS_PER_DAY: i64 = 86_400;
/// An amount is a serial number by chance, so nearly all of a column must be.
const MIN_SERIAL_SHARE: f64 = 0.95;
const MIN_WRITTEN_SHARE: f64 = 0.2;

/// Returns an example, if the column has such dates.
pub fn find(column: &Column, kind: &Kind, as_of: DateTime<Utc>) -> Option<String> {
    let today = EPOCH_SERIAL + as_of.timestamp() / SECONDS_PER_DAY;
    let (are_numbers, min_share) = match kind {
        Kind::Ages { .. } => return None,
        Kind::Numbers { .. } => (true, MIN_SERIAL_SHARE),
        _ => (false, MIN_WRITTEN_SHARE),
    };
    let is_date = |value: &Value| match are_numbers {
        true => is_serial_near(value.text, today),
        false => is_written_as_date(value.text),
    };
    if column.share(is_date) < min_share {
        return None;
    }
    column.real_values().find(|value| is_date(value)).map(|value| excerpt(value.text))
}

/// A day of the last ten years or the next one, with or without a fraction for its time.
fn is_serial_near(text: &str, today: i64) -> bool {
    let day = text.split(['.', ',']).next().unwrap_or(text);
    is_within(day, today - 3_653..=today + 366)
}

/// A day or a month, such as `29/09/26`, `29-Sep-26` or `2026-09`, with or without a time after it.
fn is_written_as_date(text: &str) -> bool {
    let word = text.split([' ', ',']).next().unwrap_or(text);
    // With dots, a shorter one is a decimal or a version.
    if word.contains('.') && word.len() < 8 {
        return false;
    }
    let is_day = |part: &str| is_within(part, 1..=31);
    let is_month = |part: &str| is_within(part, 1..=12) || part.parse::<Month>().is_ok();
    let is_year = |part: &str| is_within(part, 1900..=2099);
    let parts: Vec<&str> = word.split(['/', '-', '.']).collect();
    match parts[..] {
        [first, second] => (is_year(first) && is_month(second)) || (is_month(first) && is_year(second)),
        [first, second, _] if is_year(first) => is_month(second),
        [first, second, year] if is_year(year) || (year.len() == 2 && is_within(year, 0..=99)) => {
            (is_day(first) && is_month(second)) || (is_month(first) && is_day(second))
        }
        _ => false,
    }
}

fn is_within(text: &str, range: RangeInclusive<i64>) -> bool {
    text.parse::<i64>().is_ok_and(|number| range.contains(&number))
}
