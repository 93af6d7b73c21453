//! A number of leads, and how many of them converted.

use std::{
    iter::Sum,
    ops::{Add, Sub},
};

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
    pub fn z_score(self, others: Self) -> Option<f64> {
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
