//! The word lists in `domain/words/`, and finding their entries in a message.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::word::{self, Word};
use crate::values::text::fold;

/// Entries of one or more words, each with a meaning.
pub(super) struct WordList<Meaning> {
    /// A quick hash is safe here, because no lead chooses the keys.
    by_first_bare_word: HashMap<SmolStr, Vec<(Vec<Word>, Meaning)>>,
}

/// An entry that was found in a message.
pub(super) struct Found<'a, Meaning> {
    pub word_count: usize,
    pub meaning: &'a Meaning,
    /// False if the message leaves out accents that the entry has.
    pub is_exact: bool,
}

/// Returns the heading and each entry of every line of the form `heading: entry, entry`.
pub(super) fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(|line| {
        let (heading, entries) = line.split_once(": ").expect("each line of a word list has a heading");
        entries.split(", ").map(move |entry| (heading, entry))
    })
}

impl<'a, Meaning> FromIterator<(&'a str, Meaning)> for WordList<Meaning> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Meaning)>>(entries: I) -> Self {
        let mut by_first_bare_word = HashMap::<_, Vec<_>>::default();
        for (entry, meaning) in entries {
            let words = word::split(&fold(entry));
            by_first_bare_word.entry(words[0].bare.clone()).or_default().push((words, meaning));
        }
        Self { by_first_bare_word }
    }
}

impl<Meaning> WordList<Meaning> {
    /// Returns every entry that `words` start with on one line, typed with its accents or without them.
    pub fn at_start_of<'a>(&'a self, words: &[Word]) -> impl Iterator<Item = Found<'a, Meaning>> {
        let entries = words.first().and_then(|first| self.by_first_bare_word.get(&first.bare));
        entries.into_iter().flatten().filter_map(move |(entry, meaning)| {
            let typed = words.get(..entry.len())?;
            let pairs = || typed.iter().zip(entry);
            let fits = pairs()
                .all(|(typed, listed)| typed.spelling == listed.spelling || typed.spelling == listed.bare);
            (fits && !typed[1..].iter().any(|word| word.starts_line)).then(|| Found {
                word_count: entry.len(),
                meaning,
                is_exact: pairs().all(|(typed, listed)| typed.spelling == listed.spelling),
            })
        })
    }
}
