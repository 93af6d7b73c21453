//! Reading whether a lead converted, and keeping count of how each outcome was read.

use std::collections::HashMap;

use domain::values::{notation::Notation, text::fold};
use serde::Serialize;

use super::warning::Concern;
use crate::{
    Error,
    sheet::read_boolean,
    wording::{self, bare_words, excerpt, has_phrase},
};

/// A column with more values than this is hardly an outcome, and the rest are counted together.
const MAX_TALLIED_VALUES: usize = 1_000;
const OPEN_STATES: &str = "open, new, pending, in progress, working, nurturing, negotiation, dang, moi, cho";

#[derive(Clone)]
pub struct OutcomeColumn {
    pub name: String,
    /// Where there are none, cells are booleans.
    positive: Vec<String>,
    /// Where there are none, every lead that did not convert is lost.
    negative: Vec<String>,
}

impl OutcomeColumn {
    pub fn new(name: &str, positive: &[String], negative: &[String]) -> Result<Self, Error> {
        match positive.iter().find(|value| is_among(&fold(value), negative)) {
            Some(value) => Err(Error::PositiveAndNegative(value.clone())),
            None => {
                Ok(Self { name: name.to_owned(), positive: positive.to_vec(), negative: negative.to_vec() })
            }
        }
    }

    fn classify(&self, folded: &str, notation: Notation) -> Option<CountedAs> {
        let boolean = read_boolean(folded, notation).filter(|_| self.positive.is_empty());
        Some(match boolean {
            _ if is_among(folded, &self.negative) => CountedAs::Lost,
            _ if is_among(folded, &self.positive) => CountedAs::Converted,
            Some(true) => CountedAs::Converted,
            _ if !self.negative.is_empty() => CountedAs::LeftOut,
            // A blank cell is no conversion, as a blank field is `false` to a rule.
            None if self.positive.is_empty() && !folded.is_empty() => return None,
            _ => CountedAs::Lost,
        })
    }
}

fn is_among(folded: &str, values: &[String]) -> bool {
    values.iter().any(|value| fold(value) == folded)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CountedAs {
    Converted,
    Lost,
    LeftOut,
}

#[derive(Clone, Debug, Serialize)]
pub struct OutcomeCount {
    /// As it was first written. Blank is the empty text.
    pub value: String,
    pub leads: u64,
    pub counted_as: CountedAs,
}

pub struct Outcomes<'a> {
    column: &'a OutcomeColumn,
    notation: Notation,
    /// By folded value.
    counts: HashMap<String, OutcomeCount>,
}

impl<'a> Outcomes<'a> {
    pub fn new(column: &'a OutcomeColumn, notation: Notation) -> Self {
        Self { column, notation, counts: HashMap::new() }
    }

    /// Returns whether the lead converted, or `None` if it is left out.
    pub fn read(&mut self, cell: &str) -> Result<Option<bool>, Error> {
        let mut key = fold(cell);
        let counted_as = match self.counts.get_mut(&key) {
            Some(count) => {
                count.leads += 1;
                count.counted_as
            }
            None => {
                let counted_as = self
                    .column
                    .classify(&key, self.notation)
                    .ok_or_else(|| Error::UnreadableOutcome(excerpt(cell)))?;
                let mut value = if key.is_empty() { String::new() } else { excerpt(cell) };
                if self.counts.len() >= MAX_TALLIED_VALUES && counted_as != CountedAs::Converted {
                    // Folded text has no capitals, so this key is no value's.
                    (key, value) = (format!("{counted_as:?}"), "(other values)".into());
                }
                self.counts.entry(key).or_insert(OutcomeCount { value, leads: 0, counted_as }).leads += 1;
                counted_as
            }
        };
        Ok((counted_as != CountedAs::LeftOut).then_some(counted_as == CountedAs::Converted))
    }

    /// Fails if every lead was left out.
    pub fn require_some(&self) -> Result<(), Error> {
        match self.counts.values().all(|count| count.counted_as == CountedAs::LeftOut) {
            true => Err(Error::NoDecidedLeads(self.list())),
            false => Ok(()),
        }
    }

    pub fn list(&self) -> String {
        wording::quoted_list(self.counts().iter().map(|count| count.value.as_str()))
    }

    /// Converted, lost and left out, and the commonest first within each.
    pub fn counts(&self) -> Vec<OutcomeCount> {
        let mut counts: Vec<_> = self.counts.values().cloned().collect();
        counts.sort_by(|a, b| (a.counted_as, b.leads, &a.value).cmp(&(b.counted_as, a.leads, &b.value)));
        counts
    }

    pub fn concerns(&self) -> Vec<Concern> {
        let OutcomeColumn { positive, negative, .. } = self.column;
        let is_unseen = |value: &&String| !self.counts.contains_key(&fold(value));
        let is_named = |value: &str| is_among(&fold(value), positive) || is_among(&fold(value), negative);
        let unnamed: Vec<_> = self.counts().into_iter().filter(|count| !is_named(&count.value)).collect();
        let blank =
            unnamed.iter().find(|count| count.value.is_empty() && count.counted_as == CountedAs::Lost);

        let mut concerns: Vec<_> =
            blank.map(|count| Concern::BlankOutcomes { leads: count.leads }).into_iter().collect();
        concerns.extend(
            positive.iter().filter(is_unseen).map(|value| Concern::UnseenPositive { value: value.clone() }),
        );
        concerns.extend(
            negative.iter().filter(is_unseen).map(|value| Concern::UnseenNegative { value: value.clone() }),
        );
        for count in &unnamed {
            let named = positive
                .iter()
                .map(|it| ("--positive", it))
                .chain(negative.iter().map(|it| ("--negative", it)));
            let near = named.into_iter().find(|(_, named)| is_near_miss(&count.value, named));
            concerns.extend(near.map(|(option, named)| Concern::NearMiss {
                count: count.clone(),
                option,
                named: named.clone(),
            }));
        }
        let open: Vec<&str> = unnamed
            .iter()
            .map(|count| count.value.as_str())
            .filter(|value| has_phrase(&bare_words(value), OPEN_STATES))
            .collect();
        if negative.is_empty() && !open.is_empty() {
            concerns.push(Concern::OpenOutcomes { values: wording::quoted_list(open) });
        }
        concerns
    }
}

/// Returns true if the two differ only in accents, punctuation and one slip of the keyboard.
fn is_near_miss(value: &str, named: &str) -> bool {
    let [value, named] = [value, named].map(|text| bare_words(text).replace(' ', ""));
    let has_letters = named.chars().filter(|c| c.is_alphabetic()).count() >= 4;
    !named.is_empty() && strsim::osa_distance(&value, &named) <= usize::from(has_letters)
}
