//! What a feature may do to a lead's odds before any outcome is seen, and how much the outcomes speak for it.
//!
//! A feature has a few effects, each with a normal prior around zero: one for each category, or for numbers a steady
//! trend and a small step at each tenth of the leads. The feature as a whole may be irrelevant, weak or strong.

use super::{
    data::{Feature, Shape, UNMATCHED},
    split::Sums,
};

/// The standard deviations of the effects, in log-odds. That of the trend is for one standard deviation of rank.
const CATEGORY_SD: f64 = 0.8;
const TREND_SD: f64 = 0.4;
const STEP_SD: f64 = 0.2;
const STEPS: f64 = 10.0;
/// What those are multiplied by in an irrelevant feature, a weak one and a strong one.
const STRENGTHS: [f64; 3] = [0.0, 0.4, 1.1];
/// A feature that shows nothing alone may matter beside others, so it keeps this share of its variance.
const MIN_VARIANCE_SHARE: f64 = 0.03;

/// The chances that a feature is irrelevant, weak or strong.
#[derive(Clone, Copy)]
pub struct Belief([f64; 3]);

impl Belief {
    pub const FROM_NOTHING: Self = Self([0.4, 0.2, 0.4]);
    /// Rules that are in use have probably taken up most of the signal.
    pub const BESIDE_RULES: Self = Self([0.65, 0.25, 0.1]);
}

pub struct Effect {
    /// What each bin gets of the effect. A bin that is not listed gets nothing.
    pub shares: Vec<(usize, f64)>,
    pub variance: f64,
    /// How much the leads can say about it: the curvature of their log-likelihood.
    information: f64,
}

impl Effect {
    /// The slope and the curvature of the log-likelihood, given the sums of each bin.
    pub fn sums(&self, bins: &[Sums]) -> Sums {
        let of_bin = |&(bin, share): &(usize, f64)| Sums {
            residual: share * bins[bin].residual,
            weight: share * share * bins[bin].weight,
        };
        self.shares.iter().map(of_bin).sum()
    }
}

pub struct Prior {
    pub effects: Vec<Effect>,
    belief: Belief,
}

impl Prior {
    /// Only the weights of `bins` are read, so the prior does not depend on the outcomes.
    pub fn new(feature: &Feature, bins: &[Sums], belief: Belief) -> Self {
        let alone = |bin: usize| (vec![(bin, 1.0)], CATEGORY_SD);
        let shapes: Vec<(Vec<(usize, f64)>, f64)> = match feature.shape {
            Shape::Categories | Shape::Answers => (1..bins.len()).map(alone).collect(),
            Shape::Ranges => trend_and_steps(bins).into_iter().chain([alone(UNMATCHED.into())]).collect(),
            Shape::Strength => {
                vec![((1..bins.len()).map(|bin| (bin, bin as f64 / 100.0)).collect(), CATEGORY_SD)]
            }
        };
        let total: f64 = bins.iter().map(|bin| bin.weight).sum();
        let effect = |(mut shares, sd): (Vec<(usize, f64)>, f64)| {
            shares.retain(|&(bin, _)| bins[bin].weight > 0.0 || feature.is_ordered());
            let moment =
                |power| shares.iter().map(|&(bin, it)| it.powi(power) * bins[bin].weight).sum::<f64>();
            let information = moment(2) - moment(1).powi(2) / total;
            (information > 1e-9).then_some(Effect { shares, variance: sd * sd, information })
        };
        Self { effects: shapes.into_iter().filter_map(effect).collect(), belief }
    }

    /// The log of how much likelier these residuals are under the prior than if the feature were irrelevant.
    pub fn evidence(&self, bins: &[Sums]) -> f64 {
        let (largest, odds) = self.odds(bins);
        largest + odds.iter().sum::<f64>().ln()
    }

    /// Scales the variances to the strength that the residuals make likely.
    pub fn adapt(&mut self, bins: &[Sums]) {
        let (_, odds) = self.odds(bins);
        let expected = odds.iter().zip(STRENGTHS).map(|(odds, it)| odds * it * it).sum::<f64>();
        let share = (expected / odds.iter().sum::<f64>()).max(MIN_VARIANCE_SHARE);
        self.effects.iter_mut().for_each(|effect| effect.variance *= share);
    }

    /// The posterior odds of each strength, as the log of the largest and each one over that.
    fn odds(&self, bins: &[Sums]) -> (f64, [f64; 3]) {
        let mut logs = self.belief.0.map(f64::ln);
        for effect in &self.effects {
            let slope = effect.sums(bins).residual;
            for (log, strength) in logs.iter_mut().zip(STRENGTHS) {
                let variance = effect.variance * strength * strength;
                let known = effect.information * variance;
                *log += (slope * slope * variance / (1.0 + known) - known.ln_1p()) / 2.0;
            }
        }
        let largest = logs.into_iter().fold(f64::MIN, f64::max);
        (largest, logs.map(|log| (log - largest).exp()))
    }
}

/// Both go by rank, so that a few huge amounts do not set the trend, and both are 0 on average.
fn trend_and_steps(bins: &[Sums]) -> Vec<(Vec<(usize, f64)>, f64)> {
    let total: f64 = bins[1..].iter().map(|bin| bin.weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let (mut trend, mut steps, mut below, mut last_step) = (Vec::new(), Vec::new(), 0.0, 0.0);
    for bin in 1..bins.len() {
        if STEPS * (below - last_step) >= 1.0 {
            let share = |other: usize| (other, if other >= bin { below } else { below - 1.0 });
            steps.push(((1..bins.len()).map(share).collect(), STEP_SD));
            last_step = below;
        }
        let own = bins[bin].weight / total;
        trend.push((bin, (below + own / 2.0 - 0.5) * 12_f64.sqrt()));
        below += own;
    }
    [(trend, TREND_SD)].into_iter().chain(steps).collect()
}
