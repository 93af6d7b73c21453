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
    NegatorBeforeAWish,
    DenyingEnding,
    Prohibition,
    NotYet,
    Canceller,
    Refusal,
    BareRefusal,
    Link,
    Wish,
    Action,
    Verb,
    Offer,
    Belief,
    Barrier,
    PersonMarker,
    Subject,
    Pronoun,
    Conjunction,
    Contrast,
    Condition,
    TopicMark,
    Particle,
    Exclamation,
    StatementEnding,
    Retraction,
    Request,
    QuestionOpener,
    QuestionTag,
    QuestionCloser,
    QuestionStart,
    QuestionParticle,
    QuestionWord,
    Neutral,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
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
    pub is_question_mark: bool,
    /// True if the term ends in the English `not`, with which a line ends only because it was wrapped.
    pub ends_in_not: bool,
    roles: Roles,
}

impl Term {
    pub fn is(&self, role: Role) -> bool {
        self.roles.has(role)
    }

    pub fn is_any(&self, roles: &[Role]) -> bool {
        roles.iter().any(|&role| self.is(role))
    }

    /// Returns true if a negator reaches across it.
    pub fn is_link(&self) -> bool {
        self.is_any(&[Role::Link, Role::Wish, Role::Action])
    }

    /// Returns true if it names nothing that could be wanted or refused.
    pub fn is_filler(&self) -> bool {
        use Role::*;
        self.is_any(&[Subject, Link, Wish, PersonMarker, Conjunction, Particle, Request, Retraction])
    }
}

/// A bit for each role. Without its accents a word can have many.
#[derive(Clone, Copy, Default)]
struct Roles(u64);

impl Roles {
    fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u64) != 0
    }
}

/// The longest entry of one language's list at one place.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// This is 0 if the list has no entry there.
    word_count: usize,
    roles: Roles,
}

pub(super) fn split(message: &Message) -> Vec<Term> {
    let words = &message.words;
    let entries: Vec<_> = (0..words.len()).map(|start| entries_at(message, start)).collect();
    let mut terms = Vec::with_capacity(words.len());
    let (mut start, mut stretch_end, mut language) = (0, 0, Language::English);
    while let Some(first) = words.get(start) {
        if start >= stretch_end {
            stretch_end = start + 1 + words[start + 1..].iter().take_while(|word| !word.is_symbol()).count();
            language = language_of(message, &entries, start..stretch_end);
        }
        let [vietnamese, english] = entries[start];
        let (own, other) =
            if language == Language::English { (english, vietnamese) } else { (vietnamese, english) };
        // People borrow these words from the other language: `chị cancel buổi học thử`.
        let is_borrowed = other.roles.has(Role::Negator) || other.roles.has(Role::Canceller);
        let entry = if own.word_count == 0 && is_borrowed { other } else { own };
        let end = start + entry.word_count.max(1);
        terms.push(Term {
            words: start..end,
            starts_line: first.starts_line,
            is_symbol: first.is_symbol(),
            is_question_mark: first.spelling == "?",
            ends_in_not: words[end - 1].spelling == "not",
            roles: entry.roles,
        });
        start = end;
    }
    terms
}

/// Returns the language of the words between two punctuation marks. It decides what `a`, `can` and `no` are.
fn language_of(message: &Message, entries: &[[Entry; 2]], stretch: Range<usize>) -> Language {
    let vote = |position: usize| {
        let [vietnamese, english] = entries[position].map(|entry| entry.word_count > 0);
        i32::from(vietnamese || message.words[position].has_accents()) - i32::from(english)
    };
    if stretch.map(vote).sum::<i32>() > 0 { Language::Vietnamese } else { Language::English }
}

/// Returns the entry of each language that starts at one word.
fn entries_at(message: &Message, start: usize) -> [Entry; 2] {
    let mut entries = [Entry::default(); 2];
    for found in ROLES.at_start_of(&message.words[start..]).filter(|found| applies(found, message, start)) {
        let (language, role) = *found.meaning;
        let entry = &mut entries[language as usize];
        if found.word_count > entry.word_count {
            *entry = Entry { word_count: found.word_count, roles: Roles::default() };
        }
        if found.word_count == entry.word_count {
            entry.roles.0 |= 1 << role as u64;
        }
    }
    entries
}

/// Returns false where one word, typed without accents, is more likely another word than the listed one.
fn applies(found: &Found<(Language, Role)>, message: &Message, start: usize) -> bool {
    use Role::*;
    let (word, previous) = (&message.words[start], message.words[..start].last());
    let may_lack_accents = || !message.uses_accents && !message.typed.is_name(word, previous);
    match *found.meaning {
        (Language::English, _) => true,
        (_, WeakNegator) => found.is_exact && (word.has_accents() || may_lack_accents()),
        _ if found.word_count > 1 => true,
        (_, Negator | NegatorBeforeAWish) => found.is_exact,
        (_, Canceller) => found.is_exact && (word.has_accents() || may_lack_accents()),
        (_, Conjunction | TopicMark | Particle | QuestionParticle | BareRefusal) => {
            found.is_exact || !message.uses_accents
        }
        _ => true,
    }
}
