//! The area under the ROC curve, with DeLong's variance. There are only 101 scores, so no lead needs to be kept.

use serde::Serialize;

use super::tally::Tally;

/// The standard errors on each side of a 95% interval.
pub const SIGNIFICANT: f64 = 1.96;

/// A tally for each rank, from low to high.
#[derive(Clone)]
pub struct Histogram(pub Vec<Tally>);

/// The default has a rank for each score from 0 to 100.
impl Default for Histogram {
    fn default() -> Self {
        Self(vec![Tally::default(); 101])
    }
}

impl Histogram {
    pub fn count(&mut self, score: u8, converted: bool) {
        self.0[usize::from(score)].count(converted);
    }

    pub fn between(&self, low: u8, high: u8) -> Tally {
        self.0[low.into()..=high.into()].iter().copied().sum()
    }

    pub fn all(&self) -> Tally {
        self.0.iter().copied().sum()
    }

    /// The chance that a converted lead ranks above a lost one, a tie counting as half.
    pub fn auc(&self) -> Option<f64> {
        let (mut wins, mut below) = (0.0, Tally::default());
        for &rank in &self.0 {
            wins += rank.converted as f64 * (below.lost() as f64 + rank.lost() as f64 / 2.0);
            below = below + rank;
        }
        let pairs = below.converted as f64 * below.lost() as f64;
        (pairs > 0.0).then(|| wins / pairs)
    }

    /// The share of the converted leads that are among this top share of all. Tied leads are taken at random.
    pub fn reach(&self, share: f64) -> f64 {
        let (all, mut reached) = (self.all(), 0.0);
        let mut calls = share * all.leads as f64;
        for rank in self.0.iter().rev() {
            let called = calls.min(rank.leads as f64);
            reached += called * rank.rate().unwrap_or_default();
            calls -= called;
        }
        reached / all.converted.max(1) as f64
    }

    /// Takes these leads as a sample, and returns the leads of `all` that they stand for. Rounding is carried from
    /// rank to rank, so that they add up.
    pub fn scale(&self, all: Tally) -> Self {
        let (sample, mut below) = (self.all(), Tally::default());
        let scale = |&rank: &Tally| {
            let before = below.scale(sample, all);
            below = below + rank;
            below.scale(sample, all) - before
        };
        Self(self.0.iter().map(scale).collect())
    }

    pub fn estimate(&self) -> Option<Estimate> {
        let (auc, all) = (self.auc()?, self.all());
        let variance = variance(self.0.iter().copied().zip(self.placements()), auc, all);
        // That of the Mann-Whitney test, corrected for ties.
        let ties: f64 = self.0.iter().map(|rank| (rank.leads as f64 / all.leads as f64).powi(3)).sum();
        let chance_variance =
            (1.0 - ties) * (all.leads + 1) as f64 / (12.0 * all.converted as f64 * all.lost() as f64);
        Some(Estimate { auc, variance, chance_variance, rarer_outcome: all.rarer() })
    }

    /// For each rank, the share of lost leads that a converted lead there beats, and the share of converted leads
    /// that beat a lost lead there. The AUC is the mean of either.
    fn placements(&self) -> Vec<[f64; 2]> {
        let (all, mut below) = (self.all(), Tally::default());
        let place = |&rank: &Tally| {
            let lost_below = below.lost() as f64 + rank.lost() as f64 / 2.0;
            let converted_below = below.converted as f64 + rank.converted as f64 / 2.0;
            below = below + rank;
            [lost_below / all.lost() as f64, 1.0 - converted_below / all.converted as f64]
        };
        self.0.iter().map(place).collect()
    }
}

fn variance(placed: impl Iterator<Item = (Tally, [f64; 2])>, mean: f64, all: Tally) -> f64 {
    let per_lead = |leads: u64| 1.0 / (leads as f64 * (leads as f64 - 1.0).max(1.0));
    let spread = |(tally, [converted, lost]): (Tally, [f64; 2])| {
        tally.converted as f64 * (converted - mean).powi(2) * per_lead(all.converted)
            + tally.lost() as f64 * (lost - mean).powi(2) * per_lead(all.lost())
    };
    placed.map(spread).sum()
}

#[derive(Clone, Copy)]
pub struct Estimate {
    pub auc: f64,
    pub variance: f64,
    /// The variance if the scores had nothing to do with the outcomes.
    pub chance_variance: f64,
    /// The number of converted leads or of lost ones, whichever is smaller.
    pub rarer_outcome: u64,
}

impl Estimate {
    /// Returns by how many standard errors the AUC is above what chance gives.
    pub fn z_score(self) -> f64 {
        (self.auc - 0.5) / self.chance_variance.sqrt().max(f64::MIN_POSITIVE)
    }

    /// The 95% interval. It is worked out in log-odds, which keeps it between 0 and 1.
    pub fn interval(self) -> [f64; 2] {
        // A perfect ranking has no variance, but may be luck: 0 errors in n trials allow a rate of 3 / n.
        let luck = (3.0 / self.rarer_outcome as f64).min(1.0);
        match self.auc {
            1.0 => [1.0 - luck, 1.0],
            0.0 => [0.0, luck],
            auc => {
                let margin = SIGNIFICANT * self.variance.sqrt() / (auc * (1.0 - auc));
                [-margin, margin].map(|shift| 1.0 / (1.0 + (1.0 - auc) / auc * (-shift).exp()))
            }
        }
    }
}

/// Leads counted by two scores at once.
pub struct PairedHistogram(Vec<Histogram>);

impl Default for PairedHistogram {
    fn default() -> Self {
        Self(vec![Histogram::default(); 101])
    }
}

/// One AUC less another, on the same leads.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    pub auc_difference: f64,
    /// The 95% interval.
    pub difference_interval: [f64; 2],
    /// True where that interval excludes 0.
    pub beyond_chance: bool,
}

impl PairedHistogram {
    pub fn count(&mut self, first: u8, second: u8, converted: bool) {
        self.0[usize::from(first)].count(second, converted);
    }

    pub fn first(&self) -> Histogram {
        Histogram(self.0.iter().map(Histogram::all).collect())
    }

    pub fn second(&self) -> Histogram {
        Histogram((0..=100).map(|score| self.0.iter().map(|row| row.0[score]).sum()).collect())
    }

    /// The AUC of the first score less that of the second.
    pub fn difference(&self) -> Option<Difference> {
        let (first, second) = (self.first(), self.second());
        let (difference, all) = (first.auc()? - second.auc()?, first.all());
        let of_second = second.placements();
        let placed = self.0.iter().zip(first.placements()).flat_map(|(row, a)| {
            row.0.iter().zip(&of_second).map(move |(&tally, b)| (tally, [a[0] - b[0], a[1] - b[1]]))
        });
        let margin = SIGNIFICANT * variance(placed, difference, all).sqrt();
        Some(Difference {
            auc_difference: difference,
            difference_interval: [difference - margin, difference + margin],
            // With a handful of leads the variance is itself a guess.
            beyond_chance: difference.abs() > margin && all.rarer() >= 5,
        })
    }
}
