//! Moving phrases from list to list, wherever that brings the lists closer to the teacher.
//!
//! The first lists to be grown take all the commonest phrases. A list counts once however many of its phrases a lead
//! says, so phrases that are said together tell more from separate lists.

use super::lists::{Imitation, List, MAX_LISTS, MAX_PHRASES, MIN_PHRASE_GAIN};

/// A rare phrase is said beside too few others to show where it belongs. So each phrase is also judged on a made-up lead
/// that says nothing else, and that has this weight.
const WEIGHT_ALONE: f64 = 2.0;
/// A list of one phrase costs a whole rule, so it must explain this much more in chi-square units.
const LIST_PRICE: f64 = 2.0;
/// A smaller fall of the error may be rounding.
const MIN_GAIN: f64 = 1e-3;

/// The positions of two lists. `None` stands for the phrases that are in no list.
#[derive(Clone, Copy)]
struct Move {
    phrase: usize,
    from: Option<usize>,
    to: Option<usize>,
}

/// Tries each phrase once, and returns true if any has moved. The lists keep their effects.
pub fn rearrange(imitation: &mut Imitation) -> bool {
    let mut has_moved = false;
    for phrase in imitation.pool.clone() {
        has_moved |= imitation.promising_moves(phrase).into_iter().any(|it| imitation.try_move(it));
        has_moved |= imitation.try_new_list(phrase);
    }
    has_moved
}

impl Imitation<'_> {
    /// Returns the moves that would help if every list had room, the best first.
    fn promising_moves(&self, phrase: usize) -> Vec<Move> {
        let from = self.list_of(phrase);
        let same_sign =
            (0..self.lists.len()).filter(|&it| self.lists[it].effect * self.effects[phrase] > 0.0);
        let moves =
            same_sign.map(Some).chain([None]).filter(|&to| to != from).map(|to| Move { phrase, from, to });
        let mut moves: Vec<(f64, Move)> =
            moves.map(|it| (self.cost(it), it)).filter(|(cost, _)| *cost < -MIN_GAIN).collect();
        moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        moves.into_iter().map(|(_, it)| it).collect()
    }

    /// Makes the move if the error falls, even after a full list has given up a phrase for it.
    fn try_move(&mut self, first: Move) -> bool {
        let cost = self.make(first);
        let second = self.eviction_after(first);
        if cost + second.map_or(0.0, |it| self.make(it)) < -MIN_GAIN {
            return true;
        }
        for Move { phrase, from, to } in second.into_iter().chain([first]) {
            self.make(Move { phrase, from: to, to: from });
        }
        false
    }

    fn try_new_list(&mut self, phrase: usize) -> bool {
        let (from, to) = (self.list_of(phrase), Some(self.lists.len()));
        if self.lists.len() == MAX_LISTS || from.is_none_or(|it| self.lists[it].phrases.len() == 1) {
            return false;
        }
        self.lists.push(List::empty(self.effects[phrase], self.errors.len()));
        let is_better = self.cost(Move { phrase, from, to }) < -MIN_GAIN;
        match is_better {
            true => _ = self.make(Move { phrase, from, to }),
            false => _ = self.lists.pop(),
        }
        is_better
    }

    /// The phrase that makes room either leaves the lists, or takes the newcomer's old place.
    fn eviction_after(&self, first: Move) -> Option<Move> {
        let list = Some(&self.lists[first.to?]).filter(|list| list.phrases.len() > MAX_PHRASES)?;
        let others = list.phrases.iter().filter(|&&phrase| phrase != first.phrase);
        let moves =
            others.flat_map(|&phrase| [None, first.from].map(|to| Move { phrase, from: first.to, to }));
        moves.map(|it| (self.cost(it), it)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it)
    }

    /// Returns by how much the move would raise the squared error, with a price for each list and each phrase in one.
    fn cost(&self, Move { phrase, from, to }: Move) -> f64 {
        let [from, to] = [from, to].map(|list| list.map(|position| &self.lists[position]));
        let of_lead = |&lead: &u32| {
            let lead = lead as usize;
            let gained = to.filter(|list| list.mentions[lead] == 0).map_or(0.0, |list| list.effect);
            let lost = from.filter(|list| list.mentions[lead] == 1).map_or(0.0, |list| list.effect);
            let (step, error) = (gained - lost, self.errors[lead]);
            step * (step * error.weight - 2.0 * error.residual)
        };
        let price = |list: Option<&List>, size_if_alone: usize| {
            list.map_or(0.0, |it| MIN_PHRASE_GAIN + LIST_PRICE * f64::from(it.phrases.len() == size_if_alone))
        };
        let alone = |list: Option<&List>| (list.map_or(0.0, |it| it.effect) - self.effects[phrase]).powi(2);
        self.said_by[phrase].iter().map(of_lead).sum::<f64>()
            + WEIGHT_ALONE * (alone(to) - alone(from))
            + (price(to, 0) - price(from, 1))
    }

    /// Returns the move's cost.
    fn make(&mut self, change: Move) -> f64 {
        let (cost, Move { phrase, from, to }) = (self.cost(change), change);
        let leads = || self.said_by[phrase].iter().map(|&lead| lead as usize);
        if let Some(list) = from.map(|position| &mut self.lists[position]) {
            list.phrases.retain(|&it| it != phrase);
            for lead in leads() {
                list.mentions[lead] -= 1;
                if list.mentions[lead] == 0 {
                    self.errors[lead].residual += list.effect * self.errors[lead].weight;
                }
            }
        }
        if let Some(list) = to.map(|position| &mut self.lists[position]) {
            list.phrases.push(phrase);
            for lead in leads() {
                if list.mentions[lead] == 0 {
                    self.errors[lead].residual -= list.effect * self.errors[lead].weight;
                }
                list.mentions[lead] += 1;
            }
        }
        cost
    }
}

#[cfg(test)]
mod tests {
    use crate::learn::{
        phrases::{lists::imitate, teacher::Teacher},
        split::Sums,
    };

    #[test]
    fn phrases_that_are_said_together_end_in_separate_lists_and_alternatives_in_one() {
        // Each phrase adds 1. No lead says both 0 and 1, or both 2 and 3.
        let kinds: [(usize, &[usize]); 7] =
            [(30, &[]), (12, &[0]), (12, &[2]), (4, &[0, 2]), (3, &[0, 3]), (3, &[1, 2]), (3, &[1, 3])];
        let leads: Vec<&[usize]> = kinds.iter().flat_map(|&(count, phrases)| vec![phrases; count]).collect();
        let saying = |phrase| (0..).zip(&leads).filter(|it| it.1.contains(&phrase)).map(|it| it.0).collect();
        let target = |phrases: &&[usize]| Sums { residual: phrases.len() as f64, weight: 1.0 };
        let teacher = Teacher { effects: vec![1.0; 4], targets: leads.iter().map(target).collect() };

        let mut lists = imitate(&[0, 1, 2, 3].map(saying), &teacher);

        lists.sort_by_key(|list| list.phrases[0]);
        assert_eq!(lists.iter().map(|list| &list.phrases[..]).collect::<Vec<_>>(), [[0, 1], [2, 3]]);
    }
}
