//! Finding the best way to divide a feature's bins in two. The booster and the rule search both use it.

use std::{
    iter::Sum,
    ops::{Add, AddAssign, Sub},
};

use super::data::{BinSet, Feature, UNMATCHED};

/// The weighted residuals of some leads, and their weights.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    pub residual: f64,
    pub weight: f64,
}

impl Sums {
    /// The mean residual, shrunk towards 0 as if `ridge` more weight had none.
    pub fn mean(self, ridge: f64) -> f64 {
        self.residual / (self.weight + ridge)
    }

    /// How far the squared error falls if these leads are moved by their mean.
    pub fn gain(self, ridge: f64) -> f64 {
        self.residual * self.mean(ridge)
    }
}

/// The sums of each bin over `leads`.
pub fn histogram(feature: &Feature, leads: &[(u32, Sums)]) -> Vec<Sums> {
    let mut sums = vec![Sums::default(); feature.width];
    for &(lead, own) in leads {
        sums[usize::from(feature.bins[lead as usize])] += own;
    }
    sums
}

pub struct Split {
    pub gain: f64,
    /// One side. It never holds [`UNMATCHED`].
    pub side: BinSet,
}

pub struct Splitter {
    pub ridge: f64,
    /// The least weight that each side must have.
    pub min_weight: f64,
}

impl Splitter {
    /// The best split of the bins that `is_within` accepts.
    pub fn best(&self, feature: &Feature, sums: &[Sums], is_within: impl Fn(u8) -> bool) -> Option<Split> {
        let of = |bin: u8| sums[usize::from(bin)];
        let mut order: Vec<u8> = (0..sums.len()).map(|bin| bin as u8).filter(|&bin| is_within(bin)).collect();
        let total: Sums = order.iter().map(|&bin| of(bin)).sum();
        if feature.is_ordered() {
            // A side that grows from either end leaves the unmatched leads with the other end, or by themselves.
            order.retain(|&bin| bin != UNMATCHED);
            let rising =
                self.best_start(&order, sums, total).map(|(gain, end)| (gain, order[..end].to_vec()));
            order.reverse();
            let falling =
                self.best_start(&order, sums, total).map(|(gain, end)| (gain, order[..end].to_vec()));
            let (gain, side) = rising.into_iter().chain(falling).max_by(|a, b| a.0.total_cmp(&b.0))?;
            return Some(Split { gain, side: side.into_iter().collect() });
        }
        // The best division of categories is a cut in the order of their means.
        order.retain(|&bin| of(bin).weight > 0.0);
        let centre = total.mean(self.ridge);
        let rank = |bin: u8| (of(bin).residual - centre * of(bin).weight) / (of(bin).weight + self.ridge);
        order.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        let (gain, end) = self.best_start(&order, sums, total)?;
        let (low, high) = order.split_at(end);
        let takes_low = high.contains(&UNMATCHED) || (!low.contains(&UNMATCHED) && low.len() < high.len());
        Some(Split { gain, side: if takes_low { low } else { high }.iter().copied().collect() })
    }

    /// The gain and the length of the best start of `order`.
    fn best_start(&self, order: &[u8], sums: &[Sums], total: Sums) -> Option<(f64, usize)> {
        let (mut side, mut best) = (Sums::default(), None);
        let undivided = total.gain(self.ridge);
        for (position, &bin) in order.iter().enumerate() {
            side += sums[usize::from(bin)];
            let rest = total - side;
            let gain = side.gain(self.ridge) + rest.gain(self.ridge) - undivided;
            if side.weight.min(rest.weight) >= self.min_weight && gain > best.map_or(0.0, |(gain, _)| gain) {
                best = Some((gain, position + 1));
            }
        }
        best
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { residual: self.residual + other.residual, weight: self.weight + other.weight }
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self { residual: self.residual - part.residual, weight: self.weight - part.weight }
    }
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
