//! The words of many leads in one sequence, and what their frequencies say about them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use smol_str::SmolStr;

use super::kind::{self, Kind};
use crate::{
    lead::OwnText,
    rules::mentions::{
        Message, spelling,
        term::{self, Role},
        word::Word,
    },
    values::text::fold_keeping_lines,
};

/// Two syllables are one word if they stand together this often, as a share of the geometric mean of their counts.
const MIN_BOND: f32 = 0.1;
/// A filler stands beside many words, so it must be held more firmly: `quá trình`.
const MIN_BOND_WITH_FILLER: f32 = 0.4;

#[derive(Default)]
pub struct Corpus {
    /// Each line of a text ends with a barred token, so that no phrase spans two.
    pub tokens: Vec<Token>,
    pub words: Vec<Usage>,
    by_spelling: HashMap<SmolStr, u32>,
    leads: u32,
}

#[derive(Clone, Copy)]
pub struct Token {
    /// Its position among the corpus's words.
    pub word: u32,
    pub lead: u32,
    pub kind: Kind,
    /// True for the `tình` of `nhiệt tình`.
    pub ends_compound: bool,
}

/// How one word is used.
#[derive(Default)]
pub struct Usage {
    pub bare: SmolStr,
    spelling: SmolStr,
    pub count: u32,
    /// How often it was typed in each way, shorthand aside.
    typed: BTreeMap<SmolStr, u32>,
    /// How often it stands within a sentence, and how often it then has a capital.
    within_sentence: u32,
    capitalised: u32,
}

impl Usage {
    pub fn has_accents(&self) -> bool {
        self.spelling != self.bare
    }
}

impl Corpus {
    pub fn add_lead(&mut self, texts: &[String]) {
        texts.iter().for_each(|text| self.add_text(OwnText::of(text).as_str()));
        self.leads += 1;
    }

    fn add_text(&mut self, text: &str) {
        let (message, folded) = (Message::new(text), fold_keeping_lines(text));
        let mut kinds = kind::of_words(&message, &folded);
        let mut ends_compound = vec![false; kinds.len()];
        // The negation lists know the compounds of the trade. Most of their English entries are idioms, and not words.
        for term in term::split(&message).into_iter().filter(|term| term.words.len() == 2) {
            let is_compound = term.is_any(&[Role::Offer, Role::Verb, Role::Neutral])
                || message.words[term.words.clone()].iter().any(Word::has_accents);
            let words = term.words;
            if is_compound && can_join(kinds[words.start], kinds[words.start + 1]) {
                ends_compound[words.start + 1] = true;
                kinds[words].fill(Kind::Content);
            }
        }
        let has_capitals = text.chars().skip(1).any(char::is_uppercase);
        for (position, word) in message.words.iter().enumerate() {
            if word.starts_line {
                self.end_line();
            }
            let (previous, id) = (message.words[..position].last(), self.count(word, &folded));
            let is_listed = ends_compound[position] || ends_compound.get(position + 1) == Some(&true);
            if !word.starts_sentence(previous) && !is_listed {
                let usage = &mut self.words[id as usize];
                usage.within_sentence += 1;
                usage.capitalised += u32::from(has_capitals && message.typed.is_name(word, previous));
            }
            let (kind, ends_compound) = (kinds[position], ends_compound[position]);
            self.tokens.push(Token { word: id, lead: self.leads, kind, ends_compound });
        }
        self.end_line();
    }

    fn end_line(&mut self) {
        let last = self.tokens.last().copied();
        self.tokens.extend(last.map(|last| Token { kind: Kind::Barred, ends_compound: false, ..last }));
    }

    fn count(&mut self, word: &Word, folded: &str) -> u32 {
        let id = *self.by_spelling.entry(word.spelling.clone()).or_insert_with(|| {
            self.words.push(Usage {
                bare: word.bare.clone(),
                spelling: word.spelling.clone(),
                ..Usage::default()
            });
            self.words.len() as u32 - 1
        });
        let (usage, typed) = (&mut self.words[id as usize], &folded[word.span.clone()]);
        usage.count += 1;
        if typed == word.spelling || spelling::of(typed).0 == word.spelling {
            *usage.typed.entry(typed.into()).or_default() += 1;
        }
        id
    }

    /// Bars the words that often have a capital within a sentence, which finds the names that no list has.
    pub fn bar_names(&mut self) {
        for position in 0..self.tokens.len() {
            let Usage { within_sentence, capitalised, .. } = self.words[self.tokens[position].word as usize];
            if 4 * capitalised > within_sentence && !self.is_in_compound(position) {
                self.tokens[position].kind = Kind::Barred;
            }
        }
    }

    /// Vietnamese puts a space between the syllables of a word. This pairs them again, the firmest bonds first.
    pub fn join_syllables(&mut self) {
        let mut bonds = self.bonds();
        bonds.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for first in bonds.into_iter().map(|(_, first)| first as usize) {
            if !self.is_in_compound(first)
                && !self.is_in_compound(first + 1)
                && can_join(self.tokens[first].kind, self.tokens[first + 1].kind)
            {
                (self.tokens[first].kind, self.tokens[first + 1].kind) = (Kind::Content, Kind::Content);
                self.tokens[first + 1].ends_compound = true;
            }
        }
    }

    /// Returns the strength and the position of each pair of tokens that may be one word.
    fn bonds(&self) -> Vec<(f32, u32)> {
        let pair = |first: u32| [first, first + 1].map(|it| self.tokens[it as usize]);
        let words = |&first: &u32| pair(first).map(|token| token.word);
        let all = 0..self.tokens.len().saturating_sub(1) as u32;
        let mut firsts: Vec<u32> =
            all.filter(|&it| pair(it).iter().all(|it| it.kind != Kind::Barred)).collect();
        firsts.sort_unstable_by_key(words);
        let mut bonds = Vec::new();
        for same in firsts.chunk_by(|a, b| words(a) == words(b)) {
            let [a, b] = words(&same[0]).map(|word| self.words[word as usize].count as f32);
            let strength = same.len() as f32 / (a * b).sqrt();
            let is_vietnamese = words(&same[0]).iter().any(|&word| self.words[word as usize].has_accents());
            let bond = |&first: &u32| match pair(first).iter().any(|it| it.kind >= Kind::Filler) {
                // In `cô nhiệt tình` the filler must lose, however often it stands there.
                true => {
                    (is_vietnamese && strength >= MIN_BOND_WITH_FILLER).then_some((strength / 2.0, first))
                }
                false => (strength >= MIN_BOND).then_some((strength, first)),
            };
            bonds.extend(same.iter().filter_map(bond));
        }
        bonds
    }

    fn is_in_compound(&self, position: usize) -> bool {
        self.tokens[position..].iter().take(2).any(|token| token.ends_compound)
    }

    /// Counts together the uses of the words that differ only in their accents.
    pub fn uses_of_letters(&self) -> HashMap<&str, u32> {
        let mut uses = HashMap::new();
        self.words.iter().for_each(|word| *uses.entry(word.bare.as_str()).or_default() += word.count);
        uses
    }

    /// Writes each word as it is most often typed.
    pub fn spell(&self, words: &[u32]) -> String {
        let commonest = |&word: &u32| {
            let Usage { typed, spelling, .. } = &self.words[word as usize];
            typed.iter().min_by_key(|&(_, &count)| Reverse(count)).map_or(spelling, |it| it.0).as_str()
        };
        words.iter().map(commonest).collect::<Vec<_>>().join(" ")
    }
}

/// Returns true if two syllables of these kinds can make a word that says something.
fn can_join(first: Kind, second: Kind) -> bool {
    first.min(second) == Kind::Content && first.max(second) != Kind::Barred
}
