//! Where each word stands in the texts of one field.

use std::collections::HashMap;

use smol_str::SmolStr;

use super::{
    Message, Phrase, negation,
    positions::{PositionMask, Positions},
};
use crate::values::text::strip_accents;

/// The words of all texts are numbered in one sequence, with a gap after each text so that no phrase spans two.
#[derive(Default)]
pub(in crate::rules) struct WordIndex {
    by_bare_spelling: HashMap<SmolStr, Occurrences>,
    /// The words that are not negated.
    may_start: PositionMask,
    may_end: PositionMask,
    next_position: usize,
}

/// The occurrences of the words that differ only in their accents.
#[derive(Default)]
struct Occurrences {
    all: Positions,
    without_accents: Positions,
    in_text_without_accents: Positions,
    with_accents: HashMap<SmolStr, Positions>,
}

impl WordIndex {
    pub fn new(texts: &[impl AsRef<str>]) -> Self {
        let mut index = Self::default();
        texts.iter().for_each(|text| index.add(text.as_ref()));
        index
    }

    fn add(&mut self, text: &str) {
        let message = Message::new(text);
        let mut is_negated = vec![false; message.words.len()];
        for negation in negation::find(&message) {
            is_negated[negation.negated].fill(true);
        }
        for (word, is_negated) in message.words.into_iter().zip(is_negated) {
            if !is_negated {
                self.may_start.insert(self.next_position);
            }
            if !word.is_contracted {
                self.may_end.insert(self.next_position);
            }
            self.record(word.bare, word.spelling, message.uses_accents);
            for spelling in word.other_spellings {
                self.record(strip_accents(&spelling).into(), spelling, message.uses_accents);
            }
            self.next_position += 1;
        }
        self.next_position += 1;
    }

    fn record(&mut self, bare: SmolStr, spelling: SmolStr, text_uses_accents: bool) {
        let has_accents = spelling != bare;
        let occurrences = self.by_bare_spelling.entry(bare).or_default();
        occurrences.all.push(self.next_position);
        if has_accents {
            occurrences.with_accents.entry(spelling).or_default().push(self.next_position);
        } else {
            occurrences.without_accents.push(self.next_position);
            if !text_uses_accents {
                occurrences.in_text_without_accents.push(self.next_position);
            }
        }
    }

    pub fn mentions(&self, phrase: &Phrase) -> bool {
        let occurrences = phrase.words.iter().map(|word| self.by_bare_spelling.get(&word.bare));
        let Some(occurrences) = occurrences.collect::<Option<Vec<_>>>() else { return false };
        // The positions of the last word matched so far.
        let mut ends: Option<PositionMask> = None;
        for (word, found) in phrase.words.iter().zip(occurrences) {
            let exact = || found.with_accents.get(&word.spelling);
            let spellings = match (phrase.matches_any_accents, phrase.words.len()) {
                (true, _) => [Some(&found.all), None],
                // One word alone is too little to go by: the `gia` of `muốn tham gia` is not `giá`.
                (false, 1) => [exact(), Some(&found.in_text_without_accents)],
                (false, _) => [exact(), Some(&found.without_accents)],
            };
            ends.iter_mut().for_each(PositionMask::advance);
            let matched = ends.as_ref().unwrap_or(&self.may_start).intersection(&spellings);
            if matched.is_empty() {
                return false;
            }
            ends = Some(matched);
        }
        ends.is_some_and(|ends| ends.overlaps(&self.may_end))
    }
}
