//! The `mentions` operator: whether a lead has said a phrase and still means it, as a salesperson would judge it.
//!
//! A text is split into [words](word), with its [shorthand] written out. Those are grouped into the [terms](term) of
//! the word lists in `domain/words/`, and the terms into [clauses](clause). [`negation`] then finds the words that
//! are negated, cancelled or refused. The words of all the texts of a field go into one [`WordIndex`], oldest first.
//! A rule's [`Phrase`] is split in the same way, and is looked up there.

mod clause;
mod index;
mod message;
mod negation;
mod positions;
mod reach;
mod shorthand;
mod spelling;
mod term;
mod topic;
mod vocabulary;
mod word;
mod word_list;

use std::ops::Range;

use smol_str::SmolStr;

pub(super) use self::index::{Finding, WordIndex};
pub use self::vocabulary::Vocabulary;
use self::{message::Message, negation::Edge, word::Word};

/// What a `mentions` condition looks for.
#[derive(Clone)]
pub struct Mentions {
    pub phrases: Vec<Phrase>,
    /// A mention of one of these voids every mention of `phrases` before it.
    pub unless_later: Vec<Phrase>,
}

/// One text of a `mentions` condition.
#[derive(Clone)]
pub struct Phrase {
    /// A phrase has at least one word.
    words: Vec<PhraseWord>,
    matches_any_accents: bool,
}

#[derive(Clone)]
struct PhraseWord {
    spelling: SmolStr,
    bare: SmolStr,
}

impl Mentions {
    /// Returns about how many bytes its phrases take in memory.
    pub fn footprint(&self) -> usize {
        let phrases = self.phrases.iter().chain(&self.unless_later);
        phrases.map(|phrase| size_of::<Phrase>() + size_of_val(phrase.words.as_slice())).sum()
    }
}

impl Phrase {
    /// Returns `None` if the text has no word or symbol to look for.
    pub fn new(text: &str, ignore_accents: bool) -> Option<Self> {
        let Message { words, uses_accents, .. } = Message::new(text);
        let matches_any_accents = ignore_accents || !uses_accents;
        let mut words: Vec<_> =
            words.into_iter().map(|Word { spelling, bare, .. }| PhraseWord { spelling, bare }).collect();
        words.shrink_to_fit();
        (!words.is_empty()).then_some(Self { words, matches_any_accents })
    }
}

/// The negations in a message, as byte ranges of its [folded](crate::values::text::fold) text.
#[derive(Default)]
pub struct NegatedSpans {
    /// Each runs from a negator to the last word that it negates, as in `không muốn đăng ký` or `cancel the trial`.
    pub forward: Vec<Range<usize>>,
    /// Each runs from what is refused to the refusal, as in `đăng ký thì thôi`.
    pub backward: Vec<Range<usize>>,
}

impl NegatedSpans {
    pub fn of(message: &str) -> Self {
        let message = Message::new(message);
        let bytes =
            |first: usize, end: usize| message.words[first].span.start..message.words[end - 1].span.end;
        let mut spans = Self::default();
        for negation::Negation { negator, negated, edge, .. } in negation::find(&message) {
            match edge {
                Edge::Start => spans.forward.push(bytes(negator.start, negated.end)),
                Edge::End => spans.backward.push(bytes(negated.start, negator.end)),
            }
        }
        spans
    }
}

#[cfg(test)]
mod tests;
