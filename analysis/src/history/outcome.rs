//! Reading how a lead ended, and refusing to guess where that is unclear.

use std::{collections::HashMap, fmt};

use domain::values::{blank::is_blank, notation::Notation, text::fold};
use serde::Serialize;

use crate::{
    Error,
    words::{bare_words, excerpt, has_phrase, is_phrase},
};

/// A column with more values than this is hardly an outcome, and the rest are counted together.
const MAX_TALLIED_VALUES: usize = 1_000;
const MAX_LISTED_VALUES: usize = 20;
/// A value that is exactly one of these, or has one of the next in it, plainly means lost.
const LOST_VALUES: &str =
    "mat, da mat, huy, da huy, rot, junk, dead, spam, failed, cancelled, canceled, rejected";
const LOST_WORDS: &str = "lost, disqualified, unqualified, not interested, not converted, not enrolled, that bai, tu choi, \
    khong mua, khong chot, khong dang ky, khong hoc, khong quan tam, khong co nhu cau, khong thanh cong";
const OPEN_WORDS: &str = "open, new, pending, waiting, delayed, in progress, working, nurturing, negotiation, contacted, \
    follow up, dang tu van, dang cham soc, dang xu ly, dang cho, moi, cho, chua, hen";
/// These only shape the advice. A value never counts as converted unless it is a yes, or is named.
const WON_WORDS: &str = "won, paid, payment done, enrolled, converted, customer, chot, da dong, da dang ky, da mua, \
    da thanh toan, nhap hoc, thanh cong";

/// They are in the order in which a lead's rows outrank each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Converted,
    Lost,
    #[serde(rename = "left_out")]
    Open,
}

#[derive(Clone)]
pub struct OutcomeColumn {
    pub name: String,
    named: Vec<(String, Outcome)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OutcomeCount {
    /// The value as it was first written. Blank is the empty text.
    pub value: String,
    /// It counts rows, so a lead that is repeated counts each time.
    pub leads: u64,
    pub counted_as: Outcome,
}

/// The commonest outcomes, each with what it most likely means.
#[derive(Debug)]
pub struct UnclearOutcomes(pub Vec<OutcomeCount>);

impl OutcomeColumn {
    /// Where no value is named as converted, a yes is. Where some are named as lost, every other one is open.
    pub fn new(name: &str, named: Vec<(String, Outcome)>) -> Result<Self, Error> {
        let column = Self { name: name.to_owned(), named };
        match column.named.iter().find(|(value, outcome)| column.named(&fold(value)) != Some(*outcome)) {
            Some((value, _)) => Err(Error::TwoMeanings(value.clone())),
            None => Ok(column),
        }
    }

    fn names(&self, outcome: Outcome) -> bool {
        self.named.iter().any(|named| named.1 == outcome)
    }

    fn named(&self, folded: &str) -> Option<Outcome> {
        let find = |wanted: &str| self.named.iter().find(|(value, _)| fold(value) == wanted).map(|it| it.1);
        find(folded).or_else(|| find("").filter(|_| is_blank(folded)))
    }

    fn classify(&self, folded: &str) -> Outcome {
        match self.named(folded) {
            Some(outcome) => outcome,
            None if !self.names(Outcome::Converted) && answer(folded) == Some(true) => Outcome::Converted,
            None if self.names(Outcome::Lost) => Outcome::Open,
            None => Outcome::Lost,
        }
    }

    /// Returns the meaning of a named value that differs from this one only as a typing slip does.
    fn near_miss(&self, value: &str) -> Option<Outcome> {
        let letters = |text: &str| bare_words(text).replace(' ', "");
        let is_near = |named: &str| {
            let has_letters = named.chars().filter(|c| c.is_alphabetic()).count() >= 4;
            !named.is_empty() && strsim::osa_distance(&letters(value), named) <= usize::from(has_letters)
        };
        self.named.iter().find(|(named, _)| is_near(&letters(named))).map(|named| named.1)
    }
}

fn answer(value: &str) -> Option<bool> {
    Notation::default().boolean(value).ok()
}

/// Returns what a value means by its words alone, if they say.
fn plain_meaning(value: &str) -> Option<Outcome> {
    let words = bare_words(value);
    match answer(value) {
        Some(true) => Some(Outcome::Converted),
        Some(false) => Some(Outcome::Lost),
        None if is_phrase(&words, LOST_VALUES) || has_phrase(&words, LOST_WORDS) => Some(Outcome::Lost),
        None if has_phrase(&words, OPEN_WORDS) => Some(Outcome::Open),
        None => has_phrase(&words, WON_WORDS).then_some(Outcome::Converted),
    }
}

/// The values that a column has had so far.
pub struct Outcomes {
    column: OutcomeColumn,
    /// The keys are folded values.
    counts: HashMap<String, OutcomeCount>,
}

impl Outcomes {
    pub fn new(column: &OutcomeColumn) -> Self {
        Self { column: column.clone(), counts: HashMap::new() }
    }

    pub fn read(&self, cell: &str) -> Outcome {
        let key = fold(cell);
        self.counts.get(&key).map_or_else(|| self.column.classify(&key), |count| count.counted_as)
    }

    /// Counts one more row with this value.
    pub fn count(&mut self, cell: &str) -> Outcome {
        let mut key = fold(cell);
        if let Some(count) = self.counts.get_mut(&key) {
            count.leads += 1;
            return count.counted_as;
        }
        let counted_as = self.column.classify(&key);
        let mut value = if key.is_empty() { String::new() } else { excerpt(cell) };
        if self.counts.len() >= MAX_TALLIED_VALUES && counted_as != Outcome::Converted {
            // Folded text has no capitals, so this key is no value's.
            (key, value) = (format!("{counted_as:?}"), "…".into());
        }
        self.counts.entry(key).or_insert(OutcomeCount { value, leads: 0, counted_as }).leads += 1;
        counted_as
    }

    /// Returns the converted, the lost and the open values, the commonest first within each.
    ///
    /// Fails where a lead may have been counted wrongly, or where none is decided.
    pub fn finish(&self) -> Result<Vec<OutcomeCount>, Error> {
        let mut counts: Vec<_> =
            self.counts.iter().map(|(key, it)| (self.column.named(key), it.clone())).collect();
        counts.sort_by(|(_, a), (_, b)| (b.leads, &a.value).cmp(&(a.leads, &b.value)));
        let unnamed = || counts.iter().filter(|(named, _)| named.is_none()).map(|(_, count)| count);
        let is_misspelt =
            |it: &OutcomeCount| self.column.near_miss(&it.value).is_some_and(|near| near != it.counted_as);
        let taken_as_lost: Vec<&str> =
            unnamed().filter(|it| it.counted_as == Outcome::Lost).map(|it| it.value.as_str()).collect();
        let are_lost = match taken_as_lost[..] {
            // Where there are only two outcomes, as with a tick box, the other one is lost unless it says otherwise.
            [only] if plain_meaning(only).is_none() => {
                self.column.names(Outcome::Converted) || is_blank(only)
            }
            _ => taken_as_lost.iter().all(|value| plain_meaning(value) == Some(Outcome::Lost)),
        };
        let has_decided = counts.iter().any(|(_, count)| count.counted_as != Outcome::Open);
        if !are_lost || !has_decided || unnamed().any(is_misspelt) {
            let guess = |(named, count): (Option<Outcome>, OutcomeCount)| {
                let meaning = named.or(self.column.near_miss(&count.value)).or(plain_meaning(&count.value));
                OutcomeCount { counted_as: meaning.unwrap_or(Outcome::Open), ..count }
            };
            return Err(Error::UnclearOutcomes(UnclearOutcomes(counts.into_iter().map(guess).collect())));
        }
        counts.sort_by_key(|(_, count)| count.counted_as);
        Ok(counts.into_iter().map(|(_, count)| count).collect())
    }

    /// The named values that no lead has.
    pub fn unseen(&self) -> Vec<(String, Outcome)> {
        let is_unseen = |named: &&(String, Outcome)| !self.counts.contains_key(&fold(&named.0));
        self.column.named.iter().filter(is_unseen).cloned().collect()
    }
}

impl fmt::Display for UnclearOutcomes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |count: &OutcomeCount| match count.value.as_str() {
            "" => format!("blank ({})", count.leads),
            value => format!("\"{value}\" ({})", count.leads),
        };
        write!(f, "{}", self.0.iter().take(MAX_LISTED_VALUES).map(describe).collect::<Vec<_>>().join(", "))?;
        match self.0.len().saturating_sub(MAX_LISTED_VALUES) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
