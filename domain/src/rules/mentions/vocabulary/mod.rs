//! The phrases that many leads use, from which rules can be learned.
//!
//! A rule outlives a lead's erasure and is read by a manager. So a phrase is made of whole words, is more than filler,
//! and holds no contact, name, number or date. Outcomes play no part here.

mod corpus;
mod kind;
mod runs;

use std::collections::HashMap;

use smol_str::SmolStr;

use self::corpus::Corpus;
use super::{Message, Phrase, WordIndex};
use crate::{lead::OwnText, values::text::strip_accents};

/// This many words show which phrases are common, and bound the memory that it takes.
const MAX_SAMPLED_WORDS: usize = 1_500_000;
const MAX_PHRASES: usize = 20_000;
const ROOT: usize = 0;

pub struct Vocabulary {
    phrases: Vec<(String, Phrase)>,
    /// A tree of the phrases' words without their accents, which starts at [`ROOT`].
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    next: HashMap<SmolStr, usize>,
    /// The positions of the phrases that end here.
    phrases: Vec<usize>,
}

impl Vocabulary {
    /// Each item of `leads` has the texts of one lead. Only the first leads may be read, so give them in random order.
    pub fn gather(leads: impl Iterator<Item = Vec<String>>, min_leads: usize) -> Self {
        let mut corpus = Corpus::default();
        for texts in leads {
            corpus.add_lead(&texts);
            if corpus.tokens.len() >= MAX_SAMPLED_WORDS {
                break;
            }
        }
        corpus.bar_names();
        corpus.join_syllables();
        let mut vocabulary = Self { phrases: Vec::new(), nodes: vec![Node::default()] };
        let common = runs::common(&corpus, min_leads);
        common.into_iter().take(MAX_PHRASES).for_each(|words| vocabulary.insert(corpus.spell(&words)));
        vocabulary
    }

    fn insert(&mut self, text: String) {
        let Some(phrase) = Phrase::new(&text, false) else { return };
        let mut node = ROOT;
        for word in &phrase.words {
            let unused = self.nodes.len();
            node = *self.nodes[node].next.entry(word.bare.clone()).or_insert(unused);
            if node == unused {
                self.nodes.push(Node::default());
            }
        }
        self.nodes[node].phrases.push(self.phrases.len());
        self.phrases.push((text, phrase));
    }

    /// Returns each phrase in its commonest spelling.
    pub fn phrases(&self) -> impl ExactSizeIterator<Item = &str> {
        self.phrases.iter().map(|(text, _)| text.as_str())
    }

    /// Returns true for a phrase such as `chưa`, which gives a message its tone but names nothing.
    pub fn is_tone(phrase: &str) -> bool {
        kind::is_tone(phrase)
    }

    /// Returns the position of each phrase that `mentions` finds in these texts, which come oldest first.
    pub fn mentioned_in(&self, texts: &[String]) -> Vec<usize> {
        let (mut index, mut written) = (WordIndex::default(), Vec::<usize>::new());
        let (mut reached, mut further) = (Vec::new(), Vec::new());
        for text in texts {
            let own = OwnText::of(text);
            let message = Message::new(own.as_str());
            reached.clear();
            for word in &message.words {
                reached.push(ROOT);
                let others = word.other_spellings.iter().map(|it| SmolStr::from(strip_accents(it)));
                for bare in others.chain([word.bare.clone()]) {
                    further
                        .extend(reached.iter().filter_map(|&node| self.nodes[node].next.get(&bare).copied()));
                }
                written.extend(further.iter().flat_map(|&node| &self.nodes[node].phrases));
                reached.clear();
                reached.append(&mut further);
            }
            index.add(message);
        }
        written.sort_unstable();
        written.dedup();
        written.retain(|&phrase| index.find_phrase(&self.phrases[phrase].1).stands());
        written
    }
}

#[cfg(test)]
mod tests;
