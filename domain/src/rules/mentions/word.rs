//! Splitting folded text into words.

use std::ops::Range;

use smol_str::SmolStr;

use super::spelling;
use crate::values::text::{bare_letters, is_word_character};

/// A word, a number such as `6.5`, or one symbol. Punctuation counts as a symbol, so no phrase matches across it.
#[derive(Clone)]
pub(super) struct Word {
    /// The word with stretched letters written once, and `ký` as `kí`.
    pub spelling: SmolStr,
    /// `spelling` without accents.
    pub bare: SmolStr,
    /// What else a stretched word may be: `goood` is `god` or `good`.
    pub other_spellings: Vec<SmolStr>,
    /// Its bytes in the folded text.
    pub span: Range<usize>,
    pub starts_line: bool,
    /// True for the `can` of `can't`, with which no match may end.
    pub is_contracted: bool,
}

impl Word {
    pub fn has_accents(&self) -> bool {
        self.spelling != self.bare
    }

    pub fn starts_with_digit(&self) -> bool {
        self.spelling.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_symbol(&self) -> bool {
        !self.spelling.starts_with(is_word_character)
    }

    pub fn starts_sentence(&self, previous: Option<&Self>) -> bool {
        self.starts_line || previous.is_none_or(Self::is_symbol)
    }
}

pub(super) fn split(folded: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(folded.len() / 4);
    let (mut start, mut starts_line) = (0, false);
    while let Some(first) = folded[start..].chars().next() {
        let len = if is_word_character(first) { word_len(&folded[start..]) } else { first.len_utf8() };
        let span = start..start + len;
        start = span.end;
        if is_skipped(first, &folded[..span.start], &folded[span.end..]) {
            starts_line |= first == '\n';
            continue;
        }
        let (spelling, other_spellings) = spelling::of(&folded[span.clone()]);
        let bare = if spelling.is_ascii() { spelling.clone() } else { bare_letters(&spelling).collect() };
        words.push(Word { spelling, bare, other_spellings, span, starts_line, is_contracted: false });
        starts_line = false;
    }
    words
}

/// Spaces, quotes, the marks of emphasis and a hyphen within a word part two words, and mean nothing more.
fn is_skipped(c: char, before: &str, after: &str) -> bool {
    match c {
        ' ' | '\n' | '\'' | '`' | '"' | '*' | '_' => true,
        '-' => before.ends_with(is_word_character) && after.starts_with(is_word_character),
        _ => false,
    }
}

/// A dot or comma between digits is part of the number, so `1,5 triệu` does not mention `5 triệu`.
fn word_len(text: &str) -> usize {
    // Scripts without spaces have no word edges to go by, so there each character stands alone.
    if let Some(first) = text.chars().next().filter(|&c| is_written_without_spaces(c)) {
        return first.len_utf8();
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let is_in_word = |&(at, c): &(usize, char)| match c {
        '.' | ',' => text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit),
        _ => is_word_character(c) && !is_written_without_spaces(c),
    };
    text.char_indices().find(|it| !is_in_word(it)).map_or(text.len(), |(at, _)| at)
}

/// Thai, Lao, Khmer, Japanese kana and Chinese characters.
fn is_written_without_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
