//! The bins of one feature, divided into groups that each get their own points.
//!
//! One group is the baseline and needs no rule. Since each bin is in one group, the rules never overlap.

use super::{
    data::{BinSet, Feature, UNMATCHED},
    split::Sums,
};

#[derive(Clone)]
pub struct Grouping {
    /// The group of each bin. Groups are numbered from 0, which is the baseline.
    group_of: Vec<u8>,
}

impl Grouping {
    pub fn new(feature: &Feature) -> Self {
        Self { group_of: vec![0; feature.width] }
    }

    pub fn groups(&self) -> u8 {
        self.group_of.iter().max().map_or(0, |last| last + 1)
    }

    pub fn group_of(&self, bin: u8) -> u8 {
        self.group_of[usize::from(bin)]
    }

    /// The bins of `group` that a condition can match.
    pub fn bins(&self, group: u8) -> BinSet {
        (0..self.group_of.len())
            .map(|bin| bin as u8)
            .filter(|&bin| bin != UNMATCHED && self.group_of(bin) == group)
            .collect()
    }

    /// Makes a new group of `side`, which is part of one group.
    pub fn split(&mut self, side: BinSet) {
        let group = self.groups();
        side.bins().for_each(|bin| self.group_of[usize::from(bin)] = group);
    }

    /// Moves bins to the groups that suit them best, since a later split can make an earlier one worse than it
    /// need be. `sums` are the residuals without this feature's points.
    pub fn adjust(&mut self, feature: &Feature, sums: &[Sums], min_weight: f64) {
        let mut totals = vec![Sums::default(); self.groups().into()];
        self.group_of.iter().zip(sums).for_each(|(&group, &own)| totals[usize::from(group)] += own);
        let gain_of_move = |totals: &[Sums], moved: Sums, from: usize, to: usize| {
            let (source, target) = (totals[from] - moved, totals[to] + moved);
            let gain = source.gain(0.0) + target.gain(0.0) - totals[from].gain(0.0) - totals[to].gain(0.0);
            if from != to && source.weight >= min_weight { gain } else { 0.0 }
        };
        let moves = match feature.is_ordered() {
            true => (2..sums.len()).flat_map(|bin| [(bin, Some(bin - 1)), (bin - 1, Some(bin))]).collect(),
            false => (0..sums.len()).map(|bin| (bin, None)).collect::<Vec<_>>(),
        };
        for (bin, neighbour) in moves {
            let from = usize::from(self.group_of[bin]);
            let mut best = (1e-9, from, bin..bin);
            let targets = match neighbour {
                Some(neighbour) => {
                    usize::from(self.group_of[neighbour])..usize::from(self.group_of[neighbour]) + 1
                }
                None => 0..totals.len(),
            };
            for to in targets.filter(|&to| to != from) {
                for run in self.runs_from(bin, neighbour) {
                    let gain = gain_of_move(&totals, sums[run.clone()].iter().copied().sum(), from, to);
                    if gain > best.0 {
                        best = (gain, to, run);
                    }
                }
            }
            let (_, to, run) = best;
            let moved: Sums = sums[run.clone()].iter().copied().sum();
            totals[from] = totals[from] - moved;
            totals[to] += moved;
            self.group_of[run].fill(to as u8);
        }
        self.choose_baseline(&totals, sums[usize::from(UNMATCHED)]);
    }

    /// What can move together with `bin`. A category moves alone. In a range, the next bins of its group on the
    /// side away from `neighbour` can follow it.
    fn runs_from(&self, bin: usize, neighbour: Option<usize>) -> Vec<std::ops::Range<usize>> {
        let is_alike = |other: &usize| self.group_of[*other] == self.group_of[bin];
        match neighbour {
            None => std::iter::once(bin..bin + 1).collect(),
            Some(below) if below < bin => {
                (bin..self.group_of.len()).take_while(is_alike).map(|last| bin..last + 1).collect()
            }
            Some(_) => (1..=bin).rev().take_while(is_alike).map(|first| first..bin + 1).collect(),
        }
    }

    /// Unmatched leads can only be in the baseline. Without any, the largest group is, so that rules name exceptions.
    fn choose_baseline(&mut self, totals: &[Sums], unmatched: Sums) {
        let largest = (0..totals.len()).max_by(|&a, &b| totals[a].weight.total_cmp(&totals[b].weight));
        let baseline = match largest {
            Some(largest) if unmatched.weight == 0.0 => largest as u8,
            _ => self.group_of(UNMATCHED),
        };
        for group in &mut self.group_of {
            *group = if *group == baseline {
                0
            } else if *group == 0 {
                baseline
            } else {
                *group
            };
        }
        self.group_of[usize::from(UNMATCHED)] = 0;
    }
}
