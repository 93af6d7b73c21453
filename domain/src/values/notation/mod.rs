//! Reading numbers, times and booleans from text, as one account's people write them.
//!
//! Each reader returns `None` for text that it would have to guess at.

mod amount;
mod cursor;
mod date;
mod number;

use chrono_tz::Tz;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray, VariantNames};

pub use self::number::plain_number;
use super::{
    decimal::Decimal,
    moment::{Moment, parse_rfc3339},
    text,
};

/// Folded text of more bytes than this is prose, and not an amount, a time or a yes.
const MAX_VALUE_BYTES: usize = 100;

/// The options of a rule set that say how values are written. The default reads only what is the same everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notation {
    pub locale: Option<Locale>,
    /// Outranks the locale's own separator.
    pub thousands_separator: Option<ThousandsSeparator>,
    pub timezone: Tz,
    /// If true, a year-first time without an offset is in `timezone`. Otherwise it is in UTC.
    pub local_times: bool,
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

impl Notation {
    pub fn number(&self, text: &str) -> Option<Decimal> {
        match (self.locale, self.thousands_separator) {
            (Some(locale), separator) => amount::read(&text::fold(text), locale, separator),
            (None, Some(separator)) => number::grouped_or_plain(text::plain(text).trim(), separator),
            (None, None) => plain_number(text::plain(text).trim()),
        }
    }

    pub fn moment(&self, text: &str) -> Option<Moment> {
        // Most times are RFC 3339 or a database's, and those need no folding.
        let rfc3339 = match text.len() {
            19 if !self.local_times => parse_rfc3339(&[text, "Z"].concat()),
            _ => parse_rfc3339(text),
        };
        rfc3339.map(Moment::Instant).or_else(|| date::read(&text::fold(text), self))
    }

    pub fn boolean(&self, text: &str) -> Option<bool> {
        let folded = text::fold(text);
        match (folded.as_str(), self.locale) {
            ("true" | "yes" | "y" | "on" | "có" | "1", _) => Some(true),
            ("false" | "no" | "n" | "off" | "không" | "0", _) => Some(false),
            (word, Some(locale)) if let Some(answer) = locale.yes_or_no(word) => Some(answer),
            // Rails writes a decimal column as "1.0".
            (decimal, _) if decimal.contains('.') => match plain_number(decimal)?.to_integer()? {
                1 => Some(true),
                0 => Some(false),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Locale {
    /// Returns true if `03/04/2026` is the third of April.
    pub fn is_day_first(self) -> bool {
        self != Self::EnUs
    }

    fn yes_or_no(self, folded: &str) -> Option<bool> {
        match (self, folded) {
            (_, "x" | "✓" | "✔" | "☑" | "✅") => Some(true),
            (
                Self::Vi,
                "co" | "rồi" | "roi" | "đúng" | "vâng" | "đã" | "đã có" | "có rồi" | "đồng ý" | "ok",
            ) => Some(true),
            (Self::Vi, "khong" | "ko" | "k" | "chưa" | "chua" | "sai" | "không có" | "chưa có") => {
                Some(false)
            }
            (Self::EnUs | Self::EnGb, "yeah" | "yep" | "ok" | "checked") => Some(true),
            (Self::EnUs | Self::EnGb, "nope" | "not yet" | "unchecked") => Some(false),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
