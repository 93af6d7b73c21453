//! Numbers, dates, lists and other people's words, as a language writes them.

use chrono::{Datelike, NaiveDate};
use domain::values::{decimal::Decimal, text};

use crate::{Language, say};

/// The most items that a list names. It counts the rest.
const MAX_LISTED: usize = 8;

pub(crate) struct NumberMarks {
    pub thousands: String,
    pub decimal: String,
}

impl NumberMarks {
    /// Rewrites a plain decimal, such as `-1234.5`.
    pub fn apply(&self, plain: &str) -> String {
        let (whole, fraction) = plain.split_once('.').map_or((plain, None), |(a, b)| (a, Some(b)));
        let mut written = String::new();
        for (position, digit) in whole.char_indices() {
            if (whole.len() - position) % 3 == 0 && written.ends_with(|c: char| c.is_ascii_digit()) {
                written += &self.thousands;
            }
            written.push(digit);
        }
        written.extend(fraction.into_iter().flat_map(|fraction| [self.decimal.as_str(), fraction]));
        written
    }
}

#[derive(Clone, Copy)]
pub enum Conjunction {
    And,
    Or,
}

impl Language {
    pub fn count(self, count: u64) -> String {
        self.marks().apply(&count.to_string())
    }

    pub fn decimal(self, number: f64, places: usize) -> String {
        let plain = format!("{number:.places$}");
        let is_zero = !plain.contains(|c| matches!(c, '1'..='9'));
        self.marks().apply(if is_zero { plain.trim_start_matches('-') } else { &plain })
    }

    /// Writes the number with its sign, unless it rounds to zero.
    pub fn signed(self, number: f64, places: usize) -> String {
        let written = self.decimal(number, places);
        if number > 0.0 && written != self.decimal(0.0, places) { format!("+{written}") } else { written }
    }

    pub fn number(self, number: &Decimal) -> String {
        self.marks().apply(&number.to_string())
    }

    /// Writes a share of 1 as a percentage.
    pub fn percent(self, share: f64, places: usize) -> String {
        say!(self, "percent", number = self.decimal(100.0 * share, places))
    }

    pub fn date(self, date: NaiveDate) -> String {
        let (day, month) = (date.day(), date.month());
        say!(
            self,
            "date",
            day = day,
            dd = format!("{day:02}"),
            month = month,
            mm = format!("{month:02}"),
            year = date.year().to_string()
        )
    }

    /// Writes `a, b and c`. Of a long list it names the first eight, and counts the rest.
    pub fn list(self, items: impl IntoIterator<Item = String>, conjunction: Conjunction) -> String {
        let mut items = items.into_iter();
        let mut named: Vec<String> = items.by_ref().take(MAX_LISTED).collect();
        let last = match items.count() {
            0 => named.pop().unwrap_or_default(),
            more => say!(self, "list-more", count = more),
        };
        match conjunction {
            _ if named.is_empty() => last,
            Conjunction::And => say!(self, "list-and", first = named.join(", "), last = last),
            Conjunction::Or => say!(self, "list-or", first = named.join(", "), last = last),
        }
    }
}

/// Returns someone's words in quotation marks, on one line and cut to `max_chars`.
pub fn quote(words: &str, max_chars: usize) -> String {
    format!("“{}”", one_line(words, max_chars))
}

/// Control characters become spaces, so that the text cannot steer a terminal or turn the rest of a sentence round.
pub(crate) fn one_line(words: &str, max_chars: usize) -> String {
    let is_space = |c: char| {
        c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let start = text::excerpt(words.trim_start_matches(is_space), 4 * max_chars);
    let words: Vec<&str> = start.split(is_space).filter(|word| !word.is_empty()).collect();
    text::excerpt(&words.join(" "), max_chars)
}
