//! Sets of leads, and finding those that a rule matches without looking at each lead.

use super::data::{Dataset, Feature, ModelTerm};

/// A bit for each lead.
#[derive(Clone)]
pub struct LeadSet(Vec<u64>);

impl LeadSet {
    fn empty(leads: usize) -> Self {
        Self(vec![0; leads.div_ceil(64)])
    }

    fn insert(&mut self, lead: usize) {
        self.0[lead / 64] |= 1 << (lead % 64);
    }

    /// Adds the leads of `other`.
    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// Keeps only the leads that `other` has too.
    fn retain(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= other);
    }

    pub fn for_each(&self, visit: impl FnMut(usize)) {
        for_each_bit(self.0.iter().copied(), visit);
    }

    /// The sum of `value` over the leads that are in both sets.
    pub fn sum_shared(&self, other: &Self, value: impl Fn(usize) -> f64) -> f64 {
        let mut sum = 0.0;
        for_each_bit(self.0.iter().zip(&other.0).map(|(a, b)| a & b), |lead| sum += value(lead));
        sum
    }
}

fn for_each_bit(words: impl Iterator<Item = u64>, mut visit: impl FnMut(usize)) {
    for (position, mut word) in words.enumerate() {
        while word != 0 {
            visit(64 * position + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// The leads in each bin of each feature.
pub struct BinIndex {
    everyone: LeadSet,
    nobody: LeadSet,
    features: Vec<Vec<LeadSet>>,
}

impl BinIndex {
    pub fn new(data: &Dataset) -> Self {
        let nobody = LeadSet::empty(data.leads());
        let mut everyone = nobody.clone();
        (0..data.leads()).for_each(|lead| everyone.insert(lead));
        let index = |feature: &Feature| {
            let mut sets = vec![nobody.clone(); feature.width];
            feature.bins.iter().enumerate().for_each(|(lead, &bin)| sets[usize::from(bin)].insert(lead));
            sets
        };
        Self { features: data.features.iter().map(index).collect(), everyone, nobody }
    }

    /// The leads that match all of `terms`.
    pub fn matching(&self, terms: &[ModelTerm]) -> LeadSet {
        let mut all = self.everyone.clone();
        for term in terms {
            let mut any = self.nobody.clone();
            term.bins.bins().for_each(|bin| any.add(&self.features[term.feature][usize::from(bin)]));
            all.retain(&any);
        }
        all
    }
}
