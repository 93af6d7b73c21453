//! Every text operator as one substring search.
//!
//! A field's elements are joined, with marks where an element starts and ends and, for `whole_words`, where a
//! match may start and end. A rule's text gets the same marks, so `starts_with "ab"` looks for `Sab` and `eq "ab"`
//! for `SabE`. The marks are capital letters, which folded text never holds.

use std::borrow::Cow;

use memchr::memmem;
use unicode_normalization::char::is_combining_mark;

use super::Operator;
use crate::text;

const START: char = 'S';
const END: char = 'E';
const WORD_MAY_START: char = 'L';
const WORD_MAY_END: char = 'R';

#[derive(Clone, Copy)]
pub struct TextOptions {
    pub ignore_accents: bool,
    pub whole_words: bool,
}

impl TextOptions {
    fn write(self, folded: &str, marked: &mut String) {
        let text = if self.ignore_accents { Cow::Owned(text::strip_accents(folded)) } else { folded.into() };
        if !self.whole_words {
            return marked.push_str(&text);
        }
        marked.push(WORD_MAY_START);
        for c in text.chars() {
            if c.is_alphanumeric() || is_combining_mark(c) {
                marked.push(c);
            } else {
                marked.extend([WORD_MAY_END, c, WORD_MAY_START]);
            }
        }
        marked.push(WORD_MAY_END);
    }
}

/// The texts of one condition, any of which will do.
#[derive(Clone)]
pub struct Pattern {
    pub(super) options: TextOptions,
    needles: Vec<String>,
}

impl Pattern {
    pub fn new(operator: Operator, texts: &[&str], options: TextOptions) -> Self {
        let (start, end) = match operator {
            Operator::Contains | Operator::NotContains => (None, None),
            Operator::StartsWith => (Some(START), None),
            Operator::EndsWith => (None, Some(END)),
            _ => (Some(START), Some(END)),
        };
        let needle = |text: &&str| {
            let mut needle = String::with_capacity(text.len() + 4);
            needle.extend(start);
            options.write(&text::fold(text), &mut needle);
            needle.extend(end);
            needle
        };
        Self { options, needles: texts.iter().map(needle).collect() }
    }

    pub(super) fn is_in(&self, haystack: &Haystack) -> bool {
        self.needles.iter().any(|needle| haystack.contains(needle))
    }
}

/// The elements of one field, marked for patterns with the same options.
pub(super) struct Haystack {
    marked: String,
}

impl Haystack {
    pub fn new(folded: &[String], options: TextOptions) -> Self {
        let mut marked = String::with_capacity(folded.iter().map(|text| text.len() + 4).sum());
        for text in folded {
            marked.push(START);
            options.write(text, &mut marked);
            marked.push(END);
        }
        Self { marked }
    }

    fn contains(&self, needle: &str) -> bool {
        memmem::find(self.marked.as_bytes(), needle.as_bytes()).is_some()
    }
}
