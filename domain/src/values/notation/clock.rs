//! Times of day, and their offsets from UTC.

use chrono::{FixedOffset, NaiveTime};

use super::cursor::TextCursor;

/// Reads a time of day with whatever joins it to the date before it.
pub(super) fn time_after_date(text: &mut TextCursor) -> Option<NaiveTime> {
    // A dash without a space starts an offset, as in `2026-09-25-10:00`.
    text.one_of(&["t", ",", "- ", "at", "lúc", "luc"]);
    time(text)
}

/// Reads `14:30:05.25`, `2:30 pm`, `14h30` and `2 pm`.
pub(super) fn time(text: &mut TextCursor) -> Option<NaiveTime> {
    let hour = text.integer(1..=2)?;
    let (mut minute, mut second, mut nanos) = (None, 0, 0);
    if let Some(parts) = text.attempt(|text| with_seconds(text, ":")).or_else(|| text.attempt(dotted)) {
        (minute, second, nanos) = (Some(parts.0), parts.1, parts.2);
    } else if text.one_of(&[":"]).is_some() {
        minute = Some(text.integer(2..=2)?);
    } else if text.one_of(&["giờ", "h", "g"]).is_some() {
        let starts_date = |text: &TextCursor| text.0.starts_with(['/', '-', '.']);
        minute = Some(text.attempt(|text| text.integer(2..=2).filter(|_| !starts_date(text))).unwrap_or(0));
        text.one_of(&["phút"]);
    }
    let hour = match text.attempt(is_afternoon) {
        Some(is_afternoon) if (1..=12).contains(&hour) => hour % 12 + 12 * u32::from(is_afternoon),
        Some(true) if hour > 12 => hour,
        Some(_) => return None,
        None => minute.map(|_| hour)?,
    };
    NaiveTime::from_hms_nano_opt(hour, minute.unwrap_or(0), second, nanos)
}

/// Reads the minute, the second and the nanoseconds that follow an hour.
fn with_seconds(text: &mut TextCursor, mark: &str) -> Option<(u32, u32, u32)> {
    let mut next = || text.one_of(&[mark]).and_then(|_| text.integer(2..=2));
    let (minute, second) = (next()?, next()?);
    Some((minute, second, text.attempt(nanoseconds).unwrap_or(0)))
}

/// Oracle writes `02.30.00.000000 PM`. Without the `PM`, that could be a date.
fn dotted(text: &mut TextCursor) -> Option<(u32, u32, u32)> {
    let parts = with_seconds(text, ".")?;
    let mut ahead = *text;
    is_afternoon(&mut ahead).map(|_| parts)
}

fn nanoseconds(text: &mut TextCursor) -> Option<u32> {
    text.0 = text.0.strip_prefix(['.', ',']).filter(|digits| !digits.starts_with(' '))?;
    format!("{:0<9.9}", text.digits(1..=usize::MAX)?).parse().ok()
}

fn is_afternoon(text: &mut TextCursor) -> Option<bool> {
    match text.run_of(|c| c.is_alphabetic() || c == '.')? {
        "am" | "a.m." | "sa" | "sáng" => Some(false),
        "pm" | "p.m." | "ch" | "chiều" | "tối" => Some(true),
        _ => None,
    }
}

/// Reads an offset, with the name of the zone that JavaScript or Java adds in brackets.
pub(super) fn offset(text: &mut TextCursor) -> Option<FixedOffset> {
    // Most abbreviations stand for several zones, but ICT is only Indochina's.
    let named = text.one_of(&["ict"]).and_then(|_| FixedOffset::east_opt(7 * 3600));
    let offset = named.or_else(|| numeric_offset(text))?;
    // Rails gives the zone's name, which in Vietnam is `+07`, and then its offset.
    text.attempt(|text| numeric_offset(text).filter(|again| *again == offset));
    if text.0.trim_start().starts_with(['(', '[']) && text.0.ends_with([')', ']']) {
        text.0 = "";
    }
    Some(offset)
}

/// Reads `Z`, `UTC`, `+07`, `+0700`, `+07:00` and `GMT+7`.
fn numeric_offset(text: &mut TextCursor) -> Option<FixedOffset> {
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
