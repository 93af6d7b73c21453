//! Choosing a few short lists of phrases whose effects add up to nearly what the teacher says of each lead.

use super::{
    rearrange::rearrange,
    teacher::{Teacher, contrast, sum, z_score},
};
use crate::learn::split::Sums;

pub const MAX_LISTS: usize = 25;
pub const MAX_PHRASES: usize = 8;
/// Only this many of the teacher's weightiest phrases are looked at, and only this many of those for a new list.
const POOL: usize = 600;
const SHORTLIST: usize = 40;
/// What a list, and each phrase in it, must explain in chi-square units.
const MIN_LIST_GAIN: f64 = 0.2;
pub const MIN_PHRASE_GAIN: f64 = 0.03;
/// A phrase that the teacher thinks less of is left out, however well it happens to fit. It is in log-odds.
const MIN_EFFECT: f64 = 0.01;
const MAX_ROUNDS: usize = 6;

pub struct List {
    /// The phrase that does most comes first.
    pub phrases: Vec<usize>,
    /// The log-odds that it adds.
    pub effect: f64,
    /// How many of the phrases each lead mentions.
    pub mentions: Vec<u8>,
}

pub struct Imitation<'a> {
    pub said_by: &'a [Vec<u32>],
    /// The teacher's effect of each phrase.
    pub effects: &'a [f64],
    /// The phrases that may be listed, the weightiest first.
    pub pool: Vec<usize>,
    pub lists: Vec<List>,
    /// What the lists leave unexplained of each lead.
    pub errors: Vec<Sums>,
}

pub fn imitate(said_by: &[Vec<u32>], teacher: &Teacher) -> Vec<List> {
    let Teacher { effects, targets } = teacher;
    let importance = |&phrase: &usize| effects[phrase].powi(2) * said_by[phrase].len() as f64;
    let weightiest_first = |a: &usize, b: &usize| importance(b).total_cmp(&importance(a));
    let mut pool: Vec<usize> = (0..effects.len()).filter(|&it| effects[it].abs() >= MIN_EFFECT).collect();
    pool.sort_by(weightiest_first);
    pool.truncate(POOL);
    let mut imitation = Imitation { said_by, effects, pool, lists: Vec::new(), errors: targets.clone() };

    for _ in 0..MAX_ROUNDS {
        imitation.add_lists();
        let has_changed = rearrange(&mut imitation);
        imitation.lists.retain(|list| !list.phrases.is_empty());
        imitation.refit();
        if !has_changed {
            break;
        }
    }
    let mut lists = imitation.lists;
    lists.iter_mut().for_each(|list| list.phrases.sort_by(weightiest_first));
    lists.retain(|list| list.effect * effects[list.phrases[0]] > 0.0);
    lists
}

impl List {
    pub fn empty(effect: f64, leads: usize) -> Self {
        Self { phrases: Vec::new(), effect, mentions: vec![0; leads] }
    }

    /// Returns the leads that mention any of its phrases.
    pub fn leads(&self) -> impl Iterator<Item = usize> {
        (0..self.mentions.len()).filter(|&lead| self.mentions[lead] > 0)
    }
}

impl Imitation<'_> {
    /// Returns the position of the list that has this phrase.
    pub fn list_of(&self, phrase: usize) -> Option<usize> {
        self.lists.iter().position(|list| list.phrases.contains(&phrase))
    }

    fn add_lists(&mut self) {
        while self.lists.len() < MAX_LISTS {
            let [up, down] = [1.0, -1.0].map(|sign| self.grow(sign));
            let (gain, list) = if up.0 > down.0 { up } else { down };
            if gain < MIN_LIST_GAIN {
                return;
            }
            self.lists.push(list);
            self.refit();
        }
    }

    /// Fits each list's effect again, the newest first, and then takes out the error that all leads share.
    fn refit(&mut self) {
        let mut all: Sums = self.errors.iter().copied().sum();
        for list in self.lists.iter_mut().rev() {
            let own: Sums = list.leads().map(|lead| self.errors[lead]).sum();
            let step = contrast(own, all).mean(0.0);
            list.effect += step;
            all.residual -= step * own.weight;
            list.leads().for_each(|lead| self.errors[lead].residual -= step * self.errors[lead].weight);
        }
        self.errors.iter_mut().for_each(|error| error.residual -= all.mean(0.0) * error.weight);
    }

    /// Returns the best list of unlisted phrases whose effects have this sign, after what it would explain.
    fn grow(&self, sign: f64) -> (f64, List) {
        let all: Sums = self.errors.iter().copied().sum();
        let gain = |own: Sums| (sign * z_score(own, all)).max(0.0).powi(2);
        let is_free = |&&phrase: &&usize| sign * self.effects[phrase] > 0.0 && self.list_of(phrase).is_none();
        let alone = |&phrase: &usize| (phrase, gain(sum(&self.said_by[phrase], &self.errors)));
        let mut shortlist: Vec<(usize, f64)> = self.pool.iter().filter(is_free).map(alone).collect();
        shortlist.sort_by(|a, b| b.1.total_cmp(&a.1));
        shortlist.truncate(SHORTLIST);

        // A lead counts once in a list, so its error is taken out of `outside` when it joins.
        let (mut inside, mut outside) = (Sums::default(), self.errors.clone());
        let mut list = List::empty(0.0, outside.len());
        while list.phrases.len() < MAX_PHRASES {
            let grown = shortlist.iter().map(|&(it, _)| (it, inside + sum(&self.said_by[it], &outside)));
            let best = grown.rev().max_by(|a, b| gain(a.1).total_cmp(&gain(b.1)));
            let Some((phrase, sums)) = best.filter(|it| gain(it.1) > gain(inside) + MIN_PHRASE_GAIN) else {
                break;
            };
            inside = sums;
            list.phrases.push(phrase);
            for lead in self.said_by[phrase].iter().map(|&lead| lead as usize) {
                outside[lead] = Sums::default();
                list.mentions[lead] += 1;
            }
        }
        (gain(inside), list)
    }
}
