//! One column of the sample, as its distinct values.

use std::collections::HashMap;

use domain::values::{decimal::Decimal, notation::Notation, text::is_blank};

use super::sample::LeadSample;
use crate::{
    statistics::Tally,
    wording::{bare_words, is_phrase},
};

/// What people and programs put in a cell that has no value. Punctuation alone counts too.
const PLACEHOLDERS: &str =
    "n a, na, nan, none, nil, select, unknown, not applicable, khong co, khong ro, chua co";
/// What MySQL has for no date.
const ZERO_DATE: &str = "0000-00-00";
const MAX_PLACEHOLDER_BYTES: usize = 20;

pub struct Column<'a> {
    pub name: &'a str,
    /// Its name, from `bare_words`.
    pub words: String,
    /// In the order in which they first occur, after the blank one.
    pub values: Vec<Value<'a>>,
    /// Each lead's position in `values`.
    pub codes: Vec<u32>,
}

pub struct Value<'a> {
    /// Trimmed.
    pub text: &'a str,
    /// Where it first occurs.
    pub line: u64,
    pub tally: Tally,
    /// True for blank too.
    pub is_placeholder: bool,
    is_number_cell: bool,
}

impl<'a> Column<'a> {
    pub fn new(name: &'a str, position: usize, sample: &'a LeadSample) -> Self {
        let blank =
            Value { text: "", line: 0, tally: Tally::default(), is_placeholder: true, is_number_cell: false };
        let (mut values, mut codes, mut known) =
            (vec![blank], Vec::with_capacity(sample.rows.len()), HashMap::new());
        for (row, converted) in &sample.rows {
            let (text, is_number_cell) = (row.cell(position).trim(), row.is_number(position));
            let code = *known.entry((text, is_number_cell)).or_insert_with(|| {
                if is_blank(text) {
                    return 0;
                }
                values.push(Value {
                    text,
                    line: row.line,
                    tally: Tally::default(),
                    is_placeholder: is_placeholder(text),
                    is_number_cell,
                });
                values.len() - 1
            });
            values[code].tally.count(*converted);
            codes.push(code as u32);
        }
        Self { name, words: bare_words(name), values, codes }
    }

    /// The values that say something.
    pub fn real_values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.values.iter().filter(|value| !value.is_placeholder)
    }

    /// The number of leads with such a value.
    pub fn filled(&self) -> u64 {
        self.real_values().map(|value| value.tally.leads).sum()
    }

    /// The share of those leads whose value passes `test`. Of many values, it tries a few hundred.
    pub fn share(&self, test: impl Fn(&Value) -> bool) -> f64 {
        let (mut passed, mut tried) = (0, 0);
        for value in self.real_values().step_by(1 + self.values.len() / 500) {
            passed += if test(value) { value.tally.leads } else { 0 };
            tried += value.tally.leads;
        }
        passed as f64 / tried.max(1) as f64
    }
}

impl Value<'_> {
    pub fn number(&self, notation: Notation) -> Option<Decimal> {
        if self.is_number_cell { Decimal::parse_plain(self.text) } else { notation.number(self.text).ok() }
    }
}

fn is_placeholder(text: &str) -> bool {
    if text.starts_with(ZERO_DATE) {
        return true;
    }
    let is_candidate = text.len() <= MAX_PLACEHOLDER_BYTES && !text.contains(|c: char| c.is_ascii_digit());
    is_candidate
        && (text.chars().all(|c| matches!(c, '-' | '–' | '—' | '?' | '.' | '^'))
            || is_phrase(&bare_words(text), PLACEHOLDERS))
}
