//! What leads say becomes candidates for `mentions` rules.
//!
//! One phrase is said by too few leads to be worth a rule. So a [teacher] first weighs every common phrase, and
//! [lists] of phrases that point the same way are then chosen to imitate it.

mod diffuse;
mod lists;
mod rearrange;
mod teacher;

use std::collections::{HashMap, HashSet};

use domain::{
    rules::{Condition, Field, Operator, mentions::Vocabulary},
    values::json::Json,
};

use self::teacher::Evidence;
use super::Candidate;
use crate::{
    history::{History, Screening, Texts},
    statistics::Random,
};

/// A rule outlives a lead's erasure, so it must not repeat the words of a few.
const MIN_LEADS: usize = 10;
/// Two phrases stand for each other if this share of the leads that use either use both.
const SAME_LEADS: f64 = 0.75;

/// The common phrases of the chats, and of each column of free text that is kept.
pub struct Phrases {
    sources: Vec<Source>,
    converted: Vec<bool>,
}

struct Source {
    field: Field,
    phrases: Vec<String>,
    /// For each phrase, the positions of the decided leads that mention it.
    said_by: Vec<Vec<u32>>,
    is_tone: Vec<bool>,
}

impl Phrases {
    /// Returns `None` where leads share no phrase.
    pub fn find(history: &History, screening: &Screening) -> Option<Self> {
        let of_columns = screening.free_text.iter().map(|&it| Texts::of_column(&history.columns()[it].field));
        let sources = [Texts::of_chats()].into_iter().chain(of_columns).map(|it| Source::read(&it, history));
        let sources: Vec<Source> = sources.filter(|source| !source.phrases.is_empty()).collect();
        let converted = history.decided().iter().map(|lead| lead.converted()).collect();
        (!sources.is_empty()).then_some(Self { sources, converted })
    }

    /// Returns lists that explain what `log_odds` do not, by the outcomes of the `training` leads alone.
    pub fn propose(&self, training: &[usize], log_odds: &[f64]) -> Vec<Candidate> {
        let mut outcomes = vec![None; self.converted.len()];
        training.iter().for_each(|&lead| outcomes[lead] = Some(self.converted[lead]));
        let (mut log_odds, mut candidates) = (log_odds.to_vec(), Vec::new());
        for source in &self.sources {
            let evidence = Evidence {
                said_by: &source.said_by,
                is_tone: &source.is_tone,
                outcomes: &outcomes,
                offset: &log_odds,
            };
            for list in lists::imitate(&source.said_by, &teacher::fit(&evidence)) {
                let texts = list.phrases.iter().map(|&it| Json::Text(source.phrases[it].as_str().into()));
                let condition =
                    Condition::simple(&source.field, Operator::Mentions, Json::List(texts.collect()), None);
                let matched: Vec<usize> = list.leads().collect();
                matched.iter().for_each(|&lead| log_odds[lead] += list.effect);
                candidates.extend(condition.map(|condition| Candidate {
                    condition,
                    matched,
                    effect: list.effect,
                }));
            }
        }
        candidates
    }
}

impl Source {
    fn read(texts: &Texts, history: &History) -> Self {
        let mut shuffled: Vec<_> = history.decided().iter().collect();
        Random(0).shuffle(&mut shuffled);
        let vocabulary = Vocabulary::gather(shuffled.into_iter().map(|it| texts.of(&it.snapshot)), MIN_LEADS);
        let mut said_by = vec![Vec::new(); vocabulary.phrases().len()];
        for (position, lead) in history.decided().iter().enumerate() {
            for phrase in vocabulary.mentioned_in(&texts.of(&lead.snapshot)) {
                said_by[phrase].push(position as u32);
            }
        }
        let phrases: Vec<String> = vocabulary.phrases().map(str::to_owned).collect();
        let are_needed = needed(&phrases, &said_by);
        for (leads, is_needed) in said_by.iter_mut().zip(are_needed) {
            leads.retain(|_| is_needed);
            leads.shrink_to_fit();
        }
        Self {
            field: texts.field.clone(),
            phrases,
            said_by,
            is_tone: vocabulary.phrases().map(Vocabulary::is_tone).collect(),
        }
    }
}

/// Of phrases that the very same leads use, the first will do, which is the shortest. And `có trả góp` gives way to
/// `trả góp` where they have mostly the same leads, because new leads will ask in other ways.
fn needed(phrases: &[String], said_by: &[Vec<u32>]) -> Vec<bool> {
    let leads_of: HashMap<&str, &Vec<u32>> = phrases.iter().map(String::as_str).zip(said_by).collect();
    let mut seen = HashSet::new();
    let is_needed = |(phrase, leads): (&String, &Vec<u32>)| {
        let are_alike = |others: &&Vec<u32>| {
            let both = leads.iter().filter(|lead| others.binary_search(lead).is_ok()).count();
            both as f64 >= SAME_LEADS * (leads.len() + others.len() - both) as f64
        };
        let mut endings = phrase.match_indices(' ').filter_map(|(at, _)| leads_of.get(&phrase[at + 1..]));
        !endings.any(are_alike)
    };
    phrases.iter().zip(said_by).map(|it| is_needed(it) && seen.insert(it.1)).collect()
}
