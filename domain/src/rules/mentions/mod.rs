//! The `mentions` operator: whether a chat message says a phrase, as a salesperson would judge it.
//!
//! A message is folded and split into [words](word), its [shorthand] is written out, and the words that a
//! [negator governs](negation) are marked. The words of all the texts of a field then go into one [`WordIndex`]. A
//! rule's [`Phrase`] is split in the same way, and is looked up there. The word lists are in `domain/words/`.

mod index;
mod negation;
mod positions;
mod shorthand;
mod spelling;
mod term;
mod word;
mod word_list;

use std::ops::Range;

use smol_str::SmolStr;

pub(super) use self::index::WordIndex;
use self::word::Word;
use crate::values::text;

/// One text of a `mentions` condition.
#[derive(Clone)]
pub struct Phrase {
    /// Never empty.
    words: Vec<PhraseWord>,
    matches_any_accents: bool,
}

#[derive(Clone)]
struct PhraseWord {
    spelling: SmolStr,
    bare: SmolStr,
}

impl Phrase {
    /// Returns `None` if the text has no word or symbol to look for.
    pub fn new(text: &str, ignore_accents: bool) -> Option<Self> {
        let Message { words, uses_accents } = Message::new(text);
        let matches_any_accents = ignore_accents || !uses_accents;
        let mut words: Vec<_> =
            words.into_iter().map(|Word { spelling, bare, .. }| PhraseWord { spelling, bare }).collect();
        words.shrink_to_fit();
        (!words.is_empty()).then_some(Self { words, matches_any_accents })
    }
}

/// A text as words, with its shorthand written out.
struct Message {
    words: Vec<Word>,
    /// True if the writer typed any accent. The accents of written-out shorthand do not count.
    uses_accents: bool,
}

impl Message {
    fn new(text: &str) -> Self {
        let typed = word::split(&text::fold_keeping_lines(text));
        // The `đ` of `500.000đ` is a currency sign, which people also paste into text without accents.
        let uses_accents = typed.iter().any(|word| word.has_accents() && !word.starts_with_digit());
        Self { words: shorthand::write_out(typed), uses_accents }
    }
}

/// Returns the negations in a message as byte ranges of its [folded](text::fold) text. Each runs from a negator to the
/// end of the last word that it negates, as in `không muốn đăng` or `unable to pay`.
pub fn negated_spans(message: &str) -> Vec<Range<usize>> {
    let message = Message::new(message);
    let span = |negation: negation::Negation| {
        message.words[negation.negator].span.start..message.words[negation.negated.end - 1].span.end
    };
    negation::find(&message).into_iter().map(span).collect()
}

#[cfg(test)]
mod tests;
