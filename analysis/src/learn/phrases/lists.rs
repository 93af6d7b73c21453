//! Choosing a few short lists of phrases whose effects add up to nearly what the teacher says of each lead.

use super::teacher::{Teacher, contrast, sum, z_score};
use crate::learn::split::Sums;

const MAX_LISTS: usize = 25;
const MAX_PHRASES: usize = 8;
/// Only this many of the teacher's weightiest phrases are looked at, and only this many of those for one list.
const POOL: usize = 600;
const SHORTLIST: usize = 40;
/// What a list, and each further phrase in it, must explain in chi-square units.
const MIN_LIST_GAIN: f64 = 0.2;
const MIN_PHRASE_GAIN: f64 = 0.03;
/// A phrase that the teacher thinks less of is left out, however well it happens to fit. It is in log-odds.
const MIN_EFFECT: f64 = 0.01;
/// How often each list is chosen again in the light of the later ones.
const REVISIONS: usize = 2;

#[derive(Default)]
pub struct List {
    /// The phrase that does most comes first.
    pub phrases: Vec<usize>,
    /// The leads that mention any of them.
    pub leads: Vec<u32>,
    /// The log-odds that it adds.
    pub effect: f64,
    gain: f64,
}

struct Imitation<'a> {
    said_by: &'a [Vec<u32>],
    effects: &'a [f64],
    /// The phrases that are in no list yet.
    unused: Vec<usize>,
    /// What the lists leave unexplained of each lead.
    errors: Vec<Sums>,
}

pub fn imitate(said_by: &[Vec<u32>], teacher: &Teacher) -> Vec<List> {
    let Teacher { effects, targets } = teacher;
    let importance = |&phrase: &usize| effects[phrase].powi(2) * said_by[phrase].len() as f64;
    let mut unused: Vec<usize> = (0..effects.len()).filter(|&it| effects[it].abs() >= MIN_EFFECT).collect();
    unused.sort_by(|a, b| importance(b).total_cmp(&importance(a)));
    unused.truncate(POOL);
    let mut imitation = Imitation { said_by, effects, unused, errors: targets.clone() };

    let mut lists = Vec::new();
    while lists.len() < MAX_LISTS
        && let Some(list) = imitation.add_list()
    {
        lists.push(list);
        lists.iter_mut().for_each(|list| imitation.refit(list));
    }
    for _ in 0..REVISIONS {
        lists = lists.into_iter().filter_map(|list| imitation.revise(list)).collect();
        lists.iter_mut().for_each(|list| imitation.refit(list));
    }
    lists.retain(|list| list.effect * effects[list.phrases[0]] > 0.0);
    lists
}

impl Imitation<'_> {
    fn add_list(&mut self) -> Option<List> {
        let both = [1.0, -1.0].map(|sign| self.grow(sign));
        let mut best = both
            .into_iter()
            .max_by(|a, b| a.gain.total_cmp(&b.gain))
            .filter(|it| it.gain >= MIN_LIST_GAIN)?;
        self.unused.retain(|phrase| !best.phrases.contains(phrase));
        self.refit(&mut best);
        Some(best)
    }

    fn revise(&mut self, list: List) -> Option<List> {
        self.explain(&list.leads, -list.effect);
        self.unused.extend(list.phrases);
        self.add_list()
    }

    fn refit(&mut self, list: &mut List) {
        let step = contrast(sum(&list.leads, &self.errors), self.errors.iter().copied().sum()).mean(0.0);
        list.effect += step;
        self.explain(&list.leads, step);
    }

    fn explain(&mut self, leads: &[u32], effect: f64) {
        for &lead in leads {
            let error = &mut self.errors[lead as usize];
            error.residual -= effect * error.weight;
        }
    }

    /// Returns the best list of phrases whose effects have this sign. It may be empty.
    fn grow(&self, sign: f64) -> List {
        let all: Sums = self.errors.iter().copied().sum();
        let gain = |own: Sums| (sign * z_score(own, all)).max(0.0).powi(2);
        let of_sign = self.unused.iter().filter(|&&phrase| sign * self.effects[phrase] > 0.0);
        let mut shortlist: Vec<(usize, f64)> =
            of_sign.map(|&phrase| (phrase, gain(sum(&self.said_by[phrase], &self.errors)))).collect();
        shortlist.sort_by(|a, b| b.1.total_cmp(&a.1));
        shortlist.truncate(SHORTLIST);

        // A lead counts once in a list, so its error is taken out of `outside` when it joins.
        let (mut list, mut inside, mut outside) = (List::default(), Sums::default(), self.errors.clone());
        let mut mentions = vec![0_u8; outside.len()];
        while list.phrases.len() < MAX_PHRASES {
            let grown = shortlist.iter().map(|&(it, _)| (it, inside + sum(&self.said_by[it], &outside)));
            let best = grown.rev().max_by(|a, b| gain(a.1).total_cmp(&gain(b.1)));
            let Some((phrase, sums)) = best.filter(|it| gain(it.1) > list.gain + MIN_PHRASE_GAIN) else {
                break;
            };
            (inside, list.gain) = (sums, gain(sums));
            list.phrases.push(phrase);
            for lead in self.said_by[phrase].iter().map(|&lead| lead as usize) {
                outside[lead] = Sums::default();
                mentions[lead] += 1;
            }
        }
        // A later phrase may have made an earlier one needless.
        list.phrases.retain(|&phrase| {
            let is_needed = self.said_by[phrase].iter().any(|&lead| mentions[lead as usize] == 1);
            if !is_needed {
                self.said_by[phrase].iter().for_each(|&lead| mentions[lead as usize] -= 1);
            }
            is_needed
        });
        list.leads = (0..mentions.len() as u32).filter(|&lead| mentions[lead as usize] > 0).collect();
        list
    }
}
