//! Reading numbers, times and booleans from text, for requests and sheets alike.
//!
//! Text with one sensible reading needs no option. The options only settle text that has two, and what they do not
//! settle is [`Unreadable`].

mod amount;
mod boolean;
mod clock;
mod currency;
mod cursor;
mod date;
mod number;
mod timestamp;
mod unreadable;

use chrono_tz::Tz;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray, VariantNames};

pub use self::{number::plain_number, unreadable::Unreadable};
use super::{
    decimal::Decimal,
    moment::{Moment, parse_rfc3339},
    text,
};

/// Folded text of more bytes than this is prose, and not an amount, a time or a yes.
const MAX_VALUE_BYTES: usize = 100;

/// The options that say how values are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notation {
    pub locale: Option<Locale>,
    /// This outranks the locale's own separator.
    pub thousands_separator: Option<ThousandsSeparator>,
    pub timezone: Tz,
    /// If false, a year-first time without an offset is in UTC. Any other time without one is in `timezone`.
    pub local_times: bool,
    /// The order that the other dates of a sheet's column have shown. It outranks the locale's own order.
    pub date_order: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, VariantArray, VariantNames)]
pub enum Locale {
    #[serde(rename = "vi")]
    #[strum(serialize = "vi")]
    Vi,
    #[serde(rename = "en-US")]
    #[strum(serialize = "en-US")]
    EnUs,
    #[serde(rename = "en-GB")]
    #[strum(serialize = "en-GB")]
    EnGb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, VariantArray)]
pub enum ThousandsSeparator {
    #[serde(rename = ".")]
    #[strum(serialize = ".")]
    Dot,
    #[serde(rename = ",")]
    #[strum(serialize = ",")]
    Comma,
}

/// Which of the first two numbers of `03/04/2026` is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl Default for Notation {
    fn default() -> Self {
        Self {
            locale: None,
            thousands_separator: None,
            timezone: Tz::UTC,
            local_times: true,
            date_order: None,
        }
    }
}

impl Notation {
    pub fn number(&self, text: &str) -> Result<Decimal, Unreadable> {
        // Most numbers are plain, and those need no folding.
        let trimmed = text.trim();
        match Decimal::parse_plain(trimmed) {
            Some(number) if !number::has_two_readings(trimmed) => Ok(number),
            _ => amount::read(&text::fold(text), self),
        }
    }

    /// Reads a date or a time. That includes the numbers that [`timestamp`](Self::timestamp) reads.
    pub fn moment(&self, text: &str) -> Result<Moment, Unreadable> {
        // Most times are RFC 3339 or a database's, and those need no folding.
        let common = match text.len() {
            19 => parse_rfc3339(&[text, "Z"].concat())
                .and_then(|time| Moment::at_local_time(time.naive_utc(), self.year_first_zone())),
            _ => parse_rfc3339(text).map(Moment::Instant),
        };
        if let Some(moment) = common {
            return Ok(moment);
        }
        let folded = text::fold(text);
        // .NET wraps Unix milliseconds. A leading zero makes a phone number.
        let digits =
            folded.strip_prefix("/date(").and_then(|it| it.split([')', '+']).next()).unwrap_or(&folded);
        match Decimal::parse_plain(&digits.replace(',', ".")).filter(|_| !digits.starts_with(['0', '+'])) {
            Some(number) => self.timestamp(&number),
            None => date::read(&folded, self),
        }
    }

    /// Reads Unix time in seconds or finer, `YYYYMMDD` with or without a time, or a spreadsheet's count of days.
    pub fn timestamp(&self, number: &Decimal) -> Result<Moment, Unreadable> {
        timestamp::read(number, self).ok_or(Unreadable::NotATime)
    }

    pub fn boolean(&self, text: &str) -> Result<bool, Unreadable> {
        boolean::read(&text::fold(text)).ok_or(Unreadable::NotABoolean)
    }

    /// Returns the order of the column, or else that of the locale.
    pub fn date_order(&self) -> Option<DateOrder> {
        let of_locale =
            |locale| if locale == Locale::EnUs { DateOrder::MonthFirst } else { DateOrder::DayFirst };
        self.date_order.or(self.locale.map(of_locale))
    }

    fn year_first_zone(&self) -> Tz {
        if self.local_times { self.timezone } else { Tz::UTC }
    }
}

#[cfg(test)]
mod tests;
