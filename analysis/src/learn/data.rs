//! Leads as the learner sees them: each value is the number of a bin.

use std::sync::Arc;

/// The bin that no condition matches: blank or unreadable numbers, and categories too rare to list.
pub const UNMATCHED: u8 = 0;

pub struct Dataset {
    pub features: Vec<Feature>,
    pub converted: Vec<bool>,
}

#[derive(Clone)]
pub struct Feature {
    /// The bin of each lead.
    pub bins: Arc<[u8]>,
    /// The number of bins, [`UNMATCHED`] included.
    pub width: usize,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Only neighbouring bins may share a rule.
    Ranges,
    /// A new lead may have a value that is not among the bins.
    Categories,
    /// The bins are all the answers that there can be, such as yes and no.
    Answers,
    /// The bin is the percentage of its points that a starting rule awards. No new rule is made of it.
    Strength,
}

impl Feature {
    pub fn is_ordered(&self) -> bool {
        matches!(self.shape, Shape::Ranges | Shape::Strength)
    }
}

impl Dataset {
    pub fn select(&self, leads: &[usize]) -> Self {
        let select = |feature: &Feature| Feature {
            bins: leads.iter().map(|&lead| feature.bins[lead]).collect(),
            ..*feature
        };
        Self {
            features: self.features.iter().map(select).collect(),
            converted: leads.iter().map(|&lead| self.converted[lead]).collect(),
        }
    }

    pub fn leads(&self) -> usize {
        self.converted.len()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BinSet([u64; 4]);

impl BinSet {
    pub fn contains(self, bin: u8) -> bool {
        self.0[usize::from(bin / 64)] >> (bin % 64) & 1 == 1
    }

    /// In rising order.
    pub fn bins(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |&bin| self.contains(bin))
    }
}

impl FromIterator<u8> for BinSet {
    fn from_iter<I: IntoIterator<Item = u8>>(bins: I) -> Self {
        let mut set = Self::default();
        bins.into_iter().for_each(|bin| set.0[usize::from(bin / 64)] |= 1 << (bin % 64));
        set
    }
}

/// One simple condition: the feature's value is in one of these bins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelTerm {
    pub feature: usize,
    pub bins: BinSet,
}

impl ModelTerm {
    pub fn matches(&self, data: &Dataset, lead: usize) -> bool {
        self.bins.contains(data.features[self.feature].bins[lead])
    }
}
