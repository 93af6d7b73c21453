//! Dates and times: year-first ones for everyone, and those of a locale.

use chrono::{FixedOffset, NaiveDate, NaiveTime};
use chrono_tz::Tz;

use super::{Locale, MAX_VALUE_BYTES, Notation, cursor::TextCursor};
use crate::values::moment::Moment;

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

pub(super) fn read(folded: &str, notation: &Notation) -> Option<Moment> {
    let mut text = Some(TextCursor(folded)).filter(|_| folded.len() <= MAX_VALUE_BYTES)?;
    let (date, time, zone) = if let Some(date) = text.attempt(year_first_date) {
        let zone = if notation.local_times { notation.timezone } else { Tz::UTC };
        (date, text.attempt(|text| clock_after_date(text, notation.locale)), zone)
    } else {
        let locale = notation.locale?;
        // Vietnamese software puts the time first.
        let time = text.attempt(|text| clock(text, Some(locale)));
        let date = local_date(&mut text, locale)?;
        let time = time.or_else(|| text.attempt(|text| clock_after_date(text, Some(locale))));
        // Here `9:00-10:00` is a range, and no offset.
        if text.0.starts_with('-') {
            return None;
        }
        (date, time, notation.timezone)
    };
    match (time, text.attempt(offset)) {
        _ if !text.is_at_end() => None,
        (None, None) => Some(Moment::Day(date)),
        (None, Some(_)) => None,
        (Some(time), Some(offset)) => Moment::at_local_time(date.and_time(time), offset),
        (Some(time), None) => Moment::at_local_time(date.and_time(time), zone),
    }
}

fn year_first_date(text: &mut TextCursor) -> Option<NaiveDate> {
    let year = text.integer(4..=4)?;
    let (month, day) = (text.one_of(DATE_SEPARATORS)).and_then(|separator| {
        let month = text.integer(1..=2)?;
        text.one_of(&[separator])?;
        Some((month, text.integer(1..=2)?))
    })?;
    NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)
}

fn local_date(text: &mut TextCursor, locale: Locale) -> Option<NaiveDate> {
    text.one_of(&[",", "-"]);
    text.attempt(weekday);
    text.one_of(&["ngày", "ngay"]);
    let (day, month) = (text.attempt(|text| day_and_month_in_digits(text, locale)))
        .or_else(|| text.attempt(|text| Some((day(text)?, month_name(text, locale)?))))
        .or_else(|| english_month(text).and_then(|month| Some((day(text)?, month))))?;
    text.one_of(&[",", "-", "/", "năm", "nam"]);
    text.one_of(&["năm"]);
    NaiveDate::from_ymd_opt(text.integer(4..=4)?.try_into().ok()?, month, day)
}

fn day_and_month_in_digits(text: &mut TextCursor, locale: Locale) -> Option<(u32, u32)> {
    let first = text.integer(1..=2)?;
    let separator = text.one_of(DATE_SEPARATORS)?;
    let second = text.integer(1..=2)?;
    text.one_of(&[separator])?;
    Some(if locale.is_day_first() { (first, second) } else { (second, first) })
}

fn weekday(text: &mut TextCursor) -> Option<()> {
    if text.one_of(&["thứ"]).is_some() {
        text.run_of(char::is_alphanumeric)?;
    } else if text.one_of(&["chủ nhật"]).is_none() {
        english_name(text, &EN_WEEKDAYS)?;
    }
    text.one_of(&[","]);
    Some(())
}

fn day(text: &mut TextCursor) -> Option<u32> {
    text.one_of(&["-"]);
    let day = text.integer(1..=2)?;
    // Only directly after the digits, since `25 th 9` is Vietnamese for September.
    if !text.0.starts_with(' ') {
        text.one_of(&["st", "nd", "rd", "th"]);
    }
    Some(day)
}

/// English names are read under every locale, because spreadsheets write `25-Sep-2026` in Vietnam too.
fn month_name(text: &mut TextCursor, locale: Locale) -> Option<u32> {
    text.one_of(&["-", "/", "of"]);
    text.attempt(english_month).or_else(|| vietnamese_month(text).filter(|_| locale == Locale::Vi))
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
    // From the last, so that `mười hai` is tried before `mười`.
    text.integer(1..=2)
        .or_else(|| (1..=12).rev().find(|&month| text.one_of(VI_MONTHS[month as usize - 1]).is_some()))
}

fn clock_after_date(text: &mut TextCursor, locale: Option<Locale>) -> Option<NaiveTime> {
    match locale {
        // Without a locale, `2026-09-25-10:00` is more likely a date with an offset.
        None => text.one_of(&["t"]),
        Some(_) => text.one_of(&["t", ",", "- ", "at", "lúc", "luc"]),
    };
    clock(text, locale)
}

/// Reads `14:30:05.25` and `2:30 pm`, and with a locale also `14h30` and `2 pm`.
fn clock(text: &mut TextCursor, locale: Option<Locale>) -> Option<NaiveTime> {
    let hour = text.integer(1..=2)?;
    let (mut minute, mut second, mut nanos) = (None, 0, 0);
    if text.one_of(&[":"]).is_some() {
        minute = Some(text.integer(2..=2)?);
        if text.one_of(&[":"]).is_some() {
            second = text.integer(2..=2)?;
            nanos = text.attempt(nanoseconds).unwrap_or(0);
        }
    } else if locale == Some(Locale::Vi) && text.one_of(&["giờ", "h", "g"]).is_some() {
        minute =
            Some(text.attempt(|text| text.integer(2..=2).filter(|_| !text.0.starts_with('/'))).unwrap_or(0));
        text.one_of(&["phút"]);
    }
    let hour = match text.attempt(|text| is_afternoon(text, locale)) {
        Some(is_afternoon) if (1..=12).contains(&hour) => hour % 12 + 12 * u32::from(is_afternoon),
        Some(true) if hour > 12 => hour,
        Some(_) => return None,
        None => minute.map(|_| hour)?,
    };
    NaiveTime::from_hms_nano_opt(hour, minute.unwrap_or(0), second, nanos)
}

fn nanoseconds(text: &mut TextCursor) -> Option<u32> {
    text.0 = text.0.strip_prefix(['.', ',']).filter(|digits| !digits.starts_with(' '))?;
    format!("{:0<9.9}", text.digits(1..=usize::MAX)?).parse().ok()
}

fn is_afternoon(text: &mut TextCursor, locale: Option<Locale>) -> Option<bool> {
    match (text.run_of(|c| c.is_alphabetic() || c == '.')?, locale) {
        ("am" | "a.m.", _) | ("sa" | "sáng", Some(Locale::Vi)) => Some(false),
        ("pm" | "p.m.", _) | ("ch" | "chiều" | "tối", Some(Locale::Vi)) => Some(true),
        _ => None,
    }
}

/// Reads `Z`, `UTC`, `+07`, `+0700`, `+07:00` and `GMT+7`.
fn offset(text: &mut TextCursor) -> Option<FixedOffset> {
    let utc = text.one_of(&["utc", "gmt", "z"]);
    let Some(sign) = text.one_of(&["+", "-"]) else { return utc.and(FixedOffset::east_opt(0)) };
    // With a space it is a dash, as in the range `09:00 - 10:00`.
    if text.0.starts_with(' ') {
        return None;
    }
    let (hours, minutes) = match text.integer(4..=4) {
        Some(both) => (both / 100, both % 100),
        None => (text.integer(1..=2)?, text.one_of(&[":"]).map_or(Some(0), |_| text.integer(2..=2))?),
    };
    let seconds = i32::try_from(3600 * hours + 60 * minutes).ok().filter(|_| hours <= 14 && minutes < 60)?;
    FixedOffset::east_opt(if sign == "-" { -seconds } else { seconds })
}
