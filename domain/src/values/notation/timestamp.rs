//! Times that are written as one number. Its size tells which kind it is.

use chrono::{NaiveDate, NaiveTime, TimeDelta};

use super::Notation;
use crate::values::{
    decimal::Decimal,
    moment::{self, Moment},
};

pub(super) fn read(number: &Decimal, notation: &Notation) -> Option<Moment> {
    let whole = number.to_units(0)?;
    let unix = |decimals| {
        let seconds = Decimal::from_units(whole, decimals);
        moment::from_unix_seconds(if decimals == 0 { number } else { &seconds }).map(Moment::Instant)
    };
    match whole.checked_abs()?.checked_ilog10()? + 1 {
        5 if (20_000..60_000).contains(&whole) => serial_day(number, notation),
        8 if whole > 0 => calendar_day(number.to_integer()?).map(Moment::Day),
        6..=8 if whole < 0 => unix(0),
        9 | 10 => unix(0),
        12 => calendar_time(whole * 100, notation).or_else(|| unix(3)),
        13 => unix(3),
        14 => calendar_time(whole, notation),
        16 => unix(6),
        19 => unix(9),
        _ => None,
    }
}

/// A spreadsheet counts days, and a cell that has lost its format shows the count. These are the years 1954 to 2064.
fn serial_day(days: &Decimal, notation: &Notation) -> Option<Moment> {
    const BILLION: i128 = 1_000_000_000;
    let seconds = i64::try_from((days.to_units(9)? * 86_400 + BILLION / 2) / BILLION).ok()?;
    let time = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN) + TimeDelta::seconds(seconds);
    if days.is_integer() {
        Some(Moment::Day(time.date()))
    } else {
        Moment::at_local_time(time, notation.timezone)
    }
}

/// Reads `YYYYMMDD`.
fn calendar_day(digits: i128) -> Option<NaiveDate> {
    let (year, month, day) = in_pairs(digits)?;
    NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day).filter(|_| (1900..2100).contains(&year))
}

/// Reads `YYYYMMDDhhmmss`.
fn calendar_time(digits: i128, notation: &Notation) -> Option<Moment> {
    let (hour, minute, second) = in_pairs(digits % 1_000_000)?;
    let time = calendar_day(digits / 1_000_000)?.and_hms_opt(hour, minute, second)?;
    Moment::at_local_time(time, notation.year_first_zone())
}

fn in_pairs(digits: i128) -> Option<(u32, u32, u32)> {
    let digits = u32::try_from(digits).ok()?;
    Some((digits / 10_000, digits / 100 % 100, digits % 100))
}
