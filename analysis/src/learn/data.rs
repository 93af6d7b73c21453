//! Leads as the learner sees them: each value is the number of a bin.

/// The bin that no condition matches: blank or unreadable numbers, and categories too rare to list.
pub const UNMATCHED: u8 = 0;

pub struct Dataset {
    pub features: Vec<Feature>,
    pub converted: Vec<bool>,
}

pub struct Feature {
    /// The bin of each lead.
    pub bins: Vec<u8>,
    /// The number of bins, [`UNMATCHED`] included.
    pub width: usize,
    /// True for ranges, where only neighbouring bins may share a rule.
    pub is_ordered: bool,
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
