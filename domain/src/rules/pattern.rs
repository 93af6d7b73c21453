//! Every text operator but `mentions` as one substring search.
//!
//! A field's elements are joined, with a mark where each starts and ends, and one in every gap that is not inside
//! a word. A rule's text is marked alike, and the marks at its two ends say what may stand beside it:
//!
//! | Text | Marked |
//! |---|---|
//! | the field `ok, em` | `SWokW,G WemWE` |
//! | `contains "ok"` | `ok` |
//! | the same with `whole_words` | `WokW` |
//! | `starts_with "ok"` | `SWok` |
//!
//! The marks are capital letters, which folded text never holds.

use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
};

use memchr::memmem;
use smol_str::SmolStr;
use suffix::SuffixTable;

use super::{Operator, element::whole_number};
use crate::values::{
    decimal::Decimal,
    moment::Moment,
    notation::{Notation, plain_number},
    text,
};

const START: char = 'S';
const END: char = 'E';
/// The mark between a letter or digit and anything else.
const WORD_EDGE: char = 'W';
/// The mark between two characters of which neither is a letter or digit.
const GAP: char = 'G';

/// Scanning is fastest for a few keywords, but thousands over a long text need an index.
const SCAN_BUDGET_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub struct TextOptions {
    pub ignore_accents: bool,
    pub whole_words: bool,
}

/// The texts of one condition, any of which will do.
#[derive(Clone)]
pub struct Pattern {
    pub(super) ignore_accents: bool,
    needles: Vec<String>,
    /// Texts such as `"12"` and Rails's `"12.0"` also equal a field that is that number beyond doubt.
    pub(super) numbers: Vec<Decimal>,
    /// Texts such as `"2026-09-25"` also equal that day or time in any other spelling.
    pub(super) moments: Vec<Moment>,
}

impl Pattern {
    /// Returns about how many bytes its texts take in memory.
    pub fn footprint(&self) -> usize {
        self.needles.iter().map(|needle| size_of::<String>() + needle.capacity()).sum()
    }

    pub fn new(operator: Operator, texts: &[&str], options: TextOptions, notation: &Notation) -> Self {
        let (at_start, at_end) = match operator {
            Operator::Contains | Operator::NotContains => (false, false),
            Operator::StartsWith => (true, false),
            Operator::EndsWith => (false, true),
            _ => (true, true),
        };
        let marks_to_drop = |anchored| match (anchored, options.whole_words) {
            (true, _) => 0,
            (false, true) => 1,
            (false, false) => 2,
        };
        let needle = |text: &&str| {
            let folded = Some(text::fold(text)).filter(|folded| !folded.is_empty())?;
            let mut marked = String::with_capacity(2 * text.len() + 3);
            mark(&folded, options.ignore_accents, &mut marked);
            let kept = marked.get(marks_to_drop(at_start)..marked.len() - marks_to_drop(at_end));
            kept.map(str::to_owned)
        };
        let has_digit = |text: &&str| text.contains(|c: char| c.is_ascii_digit());
        let whole_values =
            || texts.iter().filter(|_| at_start && at_end).map(|text| text.trim()).filter(has_digit);
        let number = |text: &str| if text.contains('.') { plain_number(text) } else { whole_number(text) };
        // Digits alone are far more often a code or a phone number than a timestamp.
        let moment = |text: &str| notation.moment(text).ok().filter(|_| notation.number(text).is_err());
        Self {
            ignore_accents: options.ignore_accents,
            needles: texts.iter().filter_map(needle).collect(),
            numbers: whole_values().filter_map(number).collect(),
            moments: whole_values().filter_map(moment).collect(),
        }
    }

    /// `scanned` counts the bytes that have been searched for this lead.
    pub(super) fn is_in(&self, haystack: &Haystack, scanned: &Cell<usize>) -> bool {
        self.needles.iter().any(|needle| haystack.contains(needle, scanned))
    }
}

/// The elements of one field, marked.
pub(super) struct Haystack {
    marked: String,
    index: OnceCell<Box<SuffixTable<'static, 'static>>>,
}

impl Haystack {
    pub fn new(texts: &[SmolStr], ignore_accents: bool) -> Self {
        let mut marked = String::with_capacity(texts.iter().map(|text| 2 * text.len() + 3).sum());
        texts.iter().for_each(|text| mark(&text::fold(text), ignore_accents, &mut marked));
        Self { marked, index: OnceCell::new() }
    }

    fn contains(&self, needle: &str, scanned: &Cell<usize>) -> bool {
        if scanned.get() < SCAN_BUDGET_BYTES {
            scanned.update(|bytes| bytes + self.marked.len());
            memmem::find(self.marked.as_bytes(), needle.as_bytes()).is_some()
        } else {
            self.index.get_or_init(|| Box::new(SuffixTable::new(self.marked.clone()))).contains(needle)
        }
    }
}

fn mark(folded: &str, ignore_accents: bool, marked: &mut String) {
    let text = if ignore_accents { Cow::Owned(text::strip_accents(folded)) } else { Cow::Borrowed(folded) };
    let mut was_in_word = false;
    marked.push(START);
    for c in text.chars() {
        let in_word = text::is_word_character(c);
        match (was_in_word, in_word) {
            (true, true) => {}
            (false, false) => marked.push(GAP),
            _ => marked.push(WORD_EDGE),
        }
        marked.push(c);
        was_in_word = in_word;
    }
    marked.extend([if was_in_word { WORD_EDGE } else { GAP }, END]);
}
