//! Counting leads by score. There are only 101 scores, so no lead needs to be kept.

use std::{
    iter::Sum,
    ops::{Add, Sub},
};

use domain::values::score::Score;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub leads: u64,
    pub converted: u64,
}

impl Tally {
    pub fn count(&mut self, converted: bool) {
        self.leads += 1;
        self.converted += u64::from(converted);
    }

    pub fn lost(self) -> u64 {
        self.leads - self.converted
    }

    pub fn rate(self) -> Option<f64> {
        share(self.converted, self.leads)
    }

    /// How many times the conversion rate of `all`.
    pub fn lift(self, all: Self) -> Option<f64> {
        Some(self.rate()? / all.rate().filter(|&rate| rate > 0.0)?)
    }

    /// By how many standard errors these leads convert better than `others` (a two-proportion z-test).
    pub fn lead_over(self, others: Self) -> Option<f64> {
        let (difference, pooled) = (self.rate()? - others.rate()?, (self + others).rate()?);
        let variance = pooled * (1.0 - pooled) * (1.0 / self.leads as f64 + 1.0 / others.leads as f64);
        (variance > 0.0).then(|| difference / variance.sqrt())
    }
}

pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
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

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

/// A tally for each score.
#[derive(Clone)]
pub struct Histogram(pub [Tally; 101]);

impl Default for Histogram {
    fn default() -> Self {
        Self([Tally::default(); 101])
    }
}

impl Histogram {
    pub fn count(&mut self, score: Score, converted: bool) {
        self.0[usize::from(score.get())].count(converted);
    }

    pub fn between(&self, low: u8, high: u8) -> Tally {
        self.0[low.into()..=high.into()].iter().copied().sum()
    }

    pub fn all(&self) -> Tally {
        self.between(0, 100)
    }

    pub fn auc(&self) -> Option<f64> {
        auc(&self.0)
    }
}

/// The chance that a converted lead ranks above a lost one, a tie counting as half. `ranks` go from low to high.
pub fn auc(ranks: &[Tally]) -> Option<f64> {
    let (mut wins, mut below) = (0.0, Tally::default());
    for &rank in ranks {
        wins += rank.converted as f64 * (below.lost() as f64 + rank.lost() as f64 / 2.0);
        below = below + rank;
    }
    let pairs = below.converted as f64 * below.lost() as f64;
    (pairs > 0.0).then(|| wins / pairs)
}
