//! A text as words, and the way back to how each was typed.

use std::cell::OnceCell;

use super::{
    shorthand,
    word::{self, Word},
};
use crate::values::text::{self, Folded};

/// A text as words, with its shorthand written out.
pub(super) struct Message<'a> {
    pub words: Vec<Word>,
    /// True if the writer typed any accent. The accents of written-out shorthand do not count.
    pub uses_accents: bool,
    pub typed: Typed<'a>,
}

impl<'a> Message<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = word::split(&text::fold_keeping_lines(text));
        // The `đ` of `500.000đ` is a currency sign, which people also paste into text without accents.
        let uses_accents = words.iter().any(|word| word.has_accents() && !word.starts_with_digit());
        let typed = Typed { text, folded: OnceCell::new(), is_all_capitals: OnceCell::new() };
        Self { words: shorthand::write_out(words, &typed), uses_accents, typed }
    }
}

/// A text as it was typed. Capitals matter for only a few words, so they are worked out when one of those asks.
pub(super) struct Typed<'a> {
    text: &'a str,
    folded: OnceCell<Folded<'a>>,
    is_all_capitals: OnceCell<bool>,
}

impl<'a> Typed<'a> {
    pub fn spelling(&self, word: &Word) -> &'a str {
        self.folded.get_or_init(|| Folded::new(self.text)).original(word.span.clone())
    }

    /// Returns true for the `KH` of `gọi KH`, but not for that of `CHỊ KH CẦN`.
    pub fn is_abbreviation(&self, word: &Word, previous: Option<&Word>) -> bool {
        let is_all_capitals = |text: &str| !text.contains(char::is_lowercase);
        is_all_capitals(self.spelling(word))
            && (word.starts_sentence(previous)
                || !self.is_all_capitals.get_or_init(|| is_all_capitals(self.text)))
    }

    /// Returns true for the `Huy` of `anh Huy`.
    pub fn is_name(&self, word: &Word, previous: Option<&Word>) -> bool {
        !word.starts_sentence(previous) && {
            let spelling = self.spelling(word);
            spelling.starts_with(char::is_uppercase) && spelling.ends_with(char::is_lowercase)
        }
    }
}
