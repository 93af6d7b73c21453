//! A message as the terms of the negation lists. `domain/words/negation-vi.txt` explains each role.

use std::{ops::Range, sync::LazyLock};

use strum::EnumString;

use super::{
    Message,
    word_list::{self, Found, WordList},
};

#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "title_case", ascii_case_insensitive)]
pub(super) enum Role {
    Negator,
    WeakNegator,
    NegatorBeforeALink,
    Link,
    Subject,
    Preposition,
    Conjunction,
    QuestionOpener,
    QuestionTag,
    QuestionCloser,
    StatementEnding,
    Neutral,
}

/// Links count only after a negator of their own language: the `a` of `không a` is no English article.
#[derive(Clone, Copy)]
pub(super) enum Language {
    Vietnamese,
    English,
}

static ROLES: LazyLock<WordList<(Language, Role)>> = LazyLock::new(|| {
    let read = |language, file| {
        word_list::entries(file)
            .map(move |(role, entry)| (entry, (language, role.parse().expect("each heading is a role"))))
    };
    let vietnamese = read(Language::Vietnamese, include_str!("../../../words/negation-vi.txt"));
    vietnamese.chain(read(Language::English, include_str!("../../../words/negation-en.txt"))).collect()
});

/// The longest entry of the lists at one place in a message, or else one word without a role.
pub(super) struct Term {
    /// Positions in the message's words.
    pub words: Range<usize>,
    pub starts_line: bool,
    pub is_symbol: bool,
    /// A bit for each role, by language. Without its accents a word can have many.
    roles: [u16; 2],
}

impl Term {
    pub fn is_in(&self, language: Language, role: Role) -> bool {
        self.roles[language as usize] & (1 << role as u16) != 0
    }

    /// Only links and plain negators are listed for English, so every other role is asked of Vietnamese.
    pub fn is(&self, role: Role) -> bool {
        self.is_in(Language::Vietnamese, role)
    }
}

pub(super) fn split(message: &Message) -> Vec<Term> {
    let mut terms = Vec::with_capacity(message.words.len());
    let mut start = 0;
    while let Some(first) = message.words.get(start) {
        let counts = |found: &Found<(Language, Role)>| match found.meaning.1 {
            Role::Negator | Role::NegatorBeforeALink => found.is_exact,
            Role::WeakNegator => found.is_exact && (first.has_accents() || !message.uses_accents),
            _ => true,
        };
        let (mut word_count, mut roles) = (1, [0; 2]);
        for found in ROLES.at_start_of(&message.words[start..]).filter(counts) {
            if found.word_count > word_count {
                (word_count, roles) = (found.word_count, [0; 2]);
            }
            if found.word_count == word_count {
                let (language, role) = *found.meaning;
                roles[language as usize] |= 1 << role as u16;
            }
        }
        let words = start..start + word_count;
        terms.push(Term { words, starts_line: first.starts_line, is_symbol: first.is_symbol(), roles });
        start += word_count;
    }
    terms
}
