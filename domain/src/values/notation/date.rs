//! Dates in digits or in words, with or without a time.

use chrono::{FixedOffset, NaiveDate, NaiveTime};

use super::{
    DateOrder, MAX_VALUE_BYTES, Notation,
    Unreadable::{self, AmbiguousDate, NoSuchDay, NotATime, OtherDateOrder},
    clock,
    cursor::TextCursor,
};
use crate::values::moment::Moment;

/// A year of two digits is in this century if it is below this, as it is in Excel.
const CENTURY_PIVOT: u32 = 50;

const DATE_SEPARATORS: &[&str] = &["-", "/", "."];

const EN_MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const VI_MONTHS: [&[&str]; 12] = [
    &["một", "giêng"],
    &["hai"],
    &["ba"],
    &["tư", "bốn"],
    &["năm"],
    &["sáu"],
    &["bảy"],
    &["tám"],
    &["chín"],
    &["mười"],
    &["mười một"],
    &["mười hai", "chạp"],
];
const EN_WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A date and time as it is written, before any option has a say.
struct Written {
    date: WrittenDate,
    time: Option<NaiveTime>,
    offset: Option<FixedOffset>,
}

#[derive(Clone, Copy)]
enum WrittenDate {
    YearFirst {
        year: u32,
        month: u32,
        day: u32,
    },
    MonthInWords {
        year: u32,
        month: u32,
        day: u32,
    },
    /// One of the first two numbers is the day, and the other is the month.
    YearLast {
        first: u32,
        second: u32,
        year: u32,
        shape: Shape,
    },
}

/// Three numbers of two digits each could also have the year first.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    ThreePairs { with_dashes: bool },
    Other,
}

pub(super) fn read(folded: &str, notation: &Notation) -> Result<Moment, Unreadable> {
    let text = Some(TextCursor(folded)).filter(|_| folded.len() <= MAX_VALUE_BYTES);
    let Written { date, time, offset } = text.and_then(written).ok_or(NotATime)?;
    // The only words with accents that a date may hold are Vietnamese.
    let day = date.settle(notation, !folded.is_ascii() || folded.contains("ngay"))?;
    let is_year_first = matches!(date, WrittenDate::YearFirst { .. });
    let zone = if is_year_first { notation.year_first_zone() } else { notation.timezone };
    let moment = match (time, offset) {
        (None, None) => Some(Moment::Day(day)),
        (None, Some(_)) => None,
        (Some(time), Some(offset)) => Moment::at_local_time(day.and_time(time), offset),
        (Some(time), None) => Moment::at_local_time(day.and_time(time), zone),
    };
    moment.ok_or(NotATime)
}

impl WrittenDate {
    fn settle(self, notation: &Notation, is_vietnamese: bool) -> Result<NaiveDate, Unreadable> {
        let (first, second, year, shape) = match self {
            Self::YearFirst { year, month, day } | Self::MonthInWords { year, month, day } => {
                return calendar_day(year, month, day).ok_or(NoSuchDay);
            }
            Self::YearLast { first, second, year, shape } => (first, second, year, shape),
        };
        let order = notation.date_order().or(is_vietnamese.then_some(DateOrder::DayFirst));
        let (day_first, month_first) = (calendar_day(year, second, first), calendar_day(year, first, second));
        // Programs do write `26-09-25` with the year first, so only a locale rules that out.
        let is_year_in_doubt = match shape {
            Shape::ThreePairs { with_dashes: true } => notation.locale.is_none(),
            Shape::ThreePairs { with_dashes: false } => order.is_none(),
            Shape::Other => false,
        };
        if is_year_in_doubt && calendar_day(2000 + first, second, year % 100).is_some() {
            return Err(AmbiguousDate);
        }
        match (order, day_first, month_first) {
            (_, None, None) => Err(NoSuchDay),
            (Some(DateOrder::DayFirst), day, _) | (Some(DateOrder::MonthFirst), _, day) => {
                day.ok_or(OtherDateOrder)
            }
            (None, Some(one), Some(other)) if one != other => Err(AmbiguousDate),
            (None, Some(day), _) | (None, _, Some(day)) => Ok(day),
        }
    }
}

fn calendar_day(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)
}

fn written(mut text: TextCursor) -> Option<Written> {
    let whole = |form: fn(&mut TextCursor) -> Option<Written>| {
        text.attempt(|text| form(text).filter(|_| text.is_at_end()))
    };
    [year_first, year_last, year_after_time, without_separators].into_iter().find_map(whole)
}

/// Reads `2026-09-25 14:30:00 +07:00`.
fn year_first(text: &mut TextCursor) -> Option<Written> {
    let year = text.integer(4..=4)?;
    let separator = text.one_of(DATE_SEPARATORS)?;
    let month = text.integer(1..=2).or_else(|| english_month(text))?;
    text.one_of(&[separator])?;
    let date = WrittenDate::YearFirst { year, month, day: text.integer(1..=2)? };
    Some(Written { date, time: text.attempt(clock::time_after_date), offset: text.attempt(clock::offset) })
}

/// Reads `25/09/2026 14:30`, `14h30 ngày 25 tháng 9 năm 2026` and `Friday, September 25th, 2026`.
fn year_last(text: &mut TextCursor) -> Option<Written> {
    // Vietnamese software puts the time first.
    let time = text.attempt(clock::time);
    text.one_of(&[",", "-"]);
    text.attempt(weekday);
    text.one_of(&["ngày", "ngay"]);
    let date = text.attempt(in_digits).or_else(|| in_words(text))?;
    let time = time.or_else(|| text.attempt(clock::time_after_date));
    // Here `9:00-10:00` is a range, and no offset.
    (!text.0.starts_with('-')).then(|| Written { date, time, offset: text.attempt(clock::offset) })
}

/// Reads `Fri Sep 25 14:30:00 ICT 2026`, as C and Java write it.
fn year_after_time(text: &mut TextCursor) -> Option<Written> {
    text.attempt(weekday);
    let (month, day, time) = (english_month(text)?, day(text)?, clock::time(text)?);
    let offset = text.attempt(clock::offset);
    Some(Written {
        date: WrittenDate::MonthInWords { year: text.integer(4..=4)?, month, day },
        time: Some(time),
        offset,
    })
}

/// Reads `20260925T143000Z`.
fn without_separators(text: &mut TextCursor) -> Option<Written> {
    let date = text.integer(8..=8)?;
    text.one_of(&["t"]);
    let time = NaiveTime::parse_from_str(text.digits(6..=6)?, "%H%M%S").ok()?;
    let date = WrittenDate::YearFirst { year: date / 10_000, month: date / 100 % 100, day: date % 100 };
    Some(Written { date, time: Some(time), offset: text.attempt(clock::offset) })
}

fn in_digits(text: &mut TextCursor) -> Option<WrittenDate> {
    let start = text.0.trim_start();
    let first = text.integer(1..=2)?;
    let separator = text.one_of(DATE_SEPARATORS)?;
    let second = text.integer(1..=2)?;
    text.one_of(&[separator])?;
    let has_short_year = { *text }.digits(2..=2).is_some();
    let year = year(text)?;
    let is_three_pairs = has_short_year && start.len() - text.0.len() == "25/09/26".len();
    let shape =
        if is_three_pairs { Shape::ThreePairs { with_dashes: separator == "-" } } else { Shape::Other };
    Some(WrittenDate::YearLast { first, second, year, shape })
}

fn in_words(text: &mut TextCursor) -> Option<WrittenDate> {
    let (day, month) = (text.attempt(|text| Some((day(text)?, month_name(text)?))))
        .or_else(|| english_month(text).and_then(|month| Some((day(text)?, month))))?;
    text.one_of(&[",", "-", "/", "năm", "nam"]);
    text.one_of(&["năm"]);
    Some(WrittenDate::MonthInWords { year: year(text)?, month, day })
}

fn year(text: &mut TextCursor) -> Option<u32> {
    let in_full = |short| short + if short < CENTURY_PIVOT { 2000 } else { 1900 };
    text.integer(4..=4).or_else(|| text.integer(2..=2).map(in_full))
}

fn weekday(text: &mut TextCursor) -> Option<()> {
    if text.one_of(&["thứ"]).is_some() {
        text.run_of(char::is_alphanumeric)?;
    } else if text.one_of(&["chủ nhật", "cn", "t2", "t3", "t4", "t5", "t6", "t7"]).is_none() {
        english_name(text, &EN_WEEKDAYS)?;
    }
    text.one_of(&[","]);
    Some(())
}

fn day(text: &mut TextCursor) -> Option<u32> {
    text.one_of(&["-"]);
    let day = text.integer(1..=2)?;
    // An ordinal suffix counts only directly after the digits, since `25 th 9` is Vietnamese for September.
    if !text.0.starts_with(' ') {
        text.one_of(&["st", "nd", "rd", "th"]);
    }
    Some(day)
}

fn month_name(text: &mut TextCursor) -> Option<u32> {
    text.one_of(&["-", "/", "of"]);
    text.attempt(english_month).or_else(|| vietnamese_month(text))
}

fn english_month(text: &mut TextCursor) -> Option<u32> {
    english_name(text, &EN_MONTHS).map(|index| index as u32 + 1)
}

/// Reads a name or its first three or more letters, and returns its index in `names`.
fn english_name(text: &mut TextCursor, names: &[&str]) -> Option<usize> {
    let word = text.run_of(|c| c.is_ascii_alphabetic()).filter(|word| word.len() >= 3)?;
    text.one_of(&["."]);
    names.iter().position(|name| name.starts_with(word))
}

fn vietnamese_month(text: &mut TextCursor) -> Option<u32> {
    text.one_of(&["tháng", "thang", "thg", "th"])?;
    // The names are tried from the last, so that `mười hai` is tried before `mười`.
    text.integer(1..=2)
        .or_else(|| (1..=12).rev().find(|&month| text.one_of(VI_MONTHS[month as usize - 1]).is_some()))
}
