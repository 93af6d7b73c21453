//! A number of leads, and how many of them converted.

use std::{
    iter::Sum,
    ops::{Add, Sub},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub leads: u64,
    pub converted: u64,
}

impl Tally {
    pub fn count(&mut self, converted: bool) {
        self.leads += 1;
        self.converted += u64::from(converted);
    }

    /// Takes this tally as part of `sample`, and returns the leads of `all` that it stands for.
    pub fn scale(self, sample: Self, all: Self) -> Self {
        let scale = |part: u64, sample: u64, all: u64| (part * all + sample / 2) / sample.max(1);
        let converted = scale(self.converted, sample.converted, all.converted);
        Self { leads: converted + scale(self.lost(), sample.lost(), all.lost()), converted }
    }

    pub fn lost(self) -> u64 {
        self.leads - self.converted
    }

    /// The number of converted leads or of lost ones, whichever is smaller.
    pub fn rarer(self) -> u64 {
        self.converted.min(self.lost())
    }

    pub fn rate(self) -> Option<f64> {
        share(self.converted, self.leads)
    }

    /// How many times the conversion rate of `all`.
    pub fn lift(self, all: Self) -> Option<f64> {
        Some(self.rate()? / all.rate().filter(|&rate| rate > 0.0)?)
    }

    /// Returns by how many standard errors these leads convert better than `others` (a two-proportion z-test).
    pub fn z_score(self, others: Self) -> Option<f64> {
        let (difference, pooled) = (self.rate()? - others.rate()?, (self + others).rate()?);
        let variance = pooled * (1.0 - pooled) * (1.0 / self.leads as f64 + 1.0 / others.leads as f64);
        (variance > 0.0).then(|| difference / variance.sqrt())
    }
}

pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Returns Wilson's 95% interval of a rate that was seen in this many leads, who must be some.
pub fn rate_interval(rate: f64, leads: u64) -> [f64; 2] {
    let pull = super::SIGNIFICANT.powi(2) / leads as f64;
    let margin = (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt();
    let [low, high] = [-margin, margin].map(|shift| (rate + pull / 2.0 + shift) / (1.0 + pull));
    [low.clamp(0.0, rate), high.clamp(rate, 1.0)]
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { leads: self.leads + other.leads, converted: self.converted + other.converted }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self { leads: self.leads - part.leads, converted: self.converted - part.converted }
    }
}

impl FromIterator<bool> for Tally {
    fn from_iter<I: IntoIterator<Item = bool>>(outcomes: I) -> Self {
        outcomes.into_iter().map(|converted| Self { leads: 1, converted: converted.into() }).sum()
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}
