//! What the routes' parameters have in common.

use std::{collections::HashSet, sync::LazyLock};

use chrono::DateTime;
use domain::{
    request::{Fault, FieldError, body::pointer_segment},
    values::{moment, time::Timestamp},
};
use wording::Language;

pub const DEFAULT_PAGE_SIZE: u16 = 100;
pub const MAX_PAGE_SIZE: u16 = 1000;

/// What a parameter should have been.
pub type Expected = &'static str;

pub const EXPECTED_ID: Expected = "1 to 255 characters, as in a request";
pub const EXPECTED_CURSOR: Expected = "the next_cursor of an earlier page";

/// Calls `set` with each parameter's name and value, and refuses one that is repeated.
pub fn read_each(
    query_string: &str,
    mut set: impl FnMut(&str, &str) -> Result<(), Expected>,
) -> Result<(), FieldError> {
    let mut seen = HashSet::new();
    url::form_urlencoded::parse(query_string.as_bytes()).try_for_each(|(name, value)| {
        let read =
            if seen.insert(name.clone()) { set(&name, &value) } else { Err("this parameter only once") };
        read.map_err(|expected| fault(&name, Fault::InvalidParameter, expected))
    })
}

pub fn fault(name: &str, code: Fault, expected: Expected) -> FieldError {
    FieldError { pointer: pointer_segment(name), code, detail: format!("expected {expected}") }
}

pub fn language(value: &str) -> Result<Language, Expected> {
    static EXPECTED: LazyLock<String> = LazyLock::new(|| format!("one of {}", Language::codes().join(", ")));
    value.parse().map_err(|_| EXPECTED.as_str())
}

/// Reads a query string that may hold `language` and nothing else.
pub fn only_language(query_string: &str) -> Result<Language, FieldError> {
    let mut chosen = Language::default();
    read_each(query_string, |name, value| match name {
        "language" => language(value).map(|language| chosen = language),
        _ => Err("only language"),
    })?;
    Ok(chosen)
}

pub fn page_size(value: &str) -> Result<u16, Expected> {
    let size = value.parse().ok().filter(|size| (1..=MAX_PAGE_SIZE).contains(size));
    size.ok_or("a whole number from 1 to 1000")
}

/// Takes any spelling that a request's body may have, and also a time whose year in UTC is beyond 0 to 9999.
pub fn read_time(text: &str) -> Option<Timestamp> {
    let strict = DateTime::parse_from_rfc3339(text).ok().map(|time| time.to_utc());
    clamp_time(strict.or_else(|| moment::parse_rfc3339(text))?.timestamp_micros())
}

/// Keeps a time within 1970 to 9999, because SQLite compares times as text, where a five-digit year sorts first.
pub fn clamp_time(unix_micros: i64) -> Option<Timestamp> {
    const END_OF_9999: i64 = 253_402_300_799_999_999;
    DateTime::from_timestamp_micros(unix_micros.clamp(0, END_OF_9999)).map(Into::into)
}
