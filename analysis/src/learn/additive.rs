//! A logistic regression in which every effect is shrunk by its prior. With few leads, nothing does better.

use super::{
    data::{Dataset, Feature},
    prior::{Belief, Prior},
    split::Sums,
};

/// How often each feature is fitted in turn, and how often each of its effects within a turn.
const SWEEPS: usize = 10;
const INNER_SWEEPS: usize = 4;
/// The most that one turn moves a lead's log-odds. Newton's method overshoots where an outcome is rare.
const MAX_STEP: f64 = 1.5;

/// Returns the log-odds of every lead, fitted to the `training` ones and starting from `offset`.
pub fn fit(data: &Dataset, training: &[usize], offset: &[f64], belief: Belief) -> Vec<f64> {
    // Odds are moved by multiplying, which spares an exponential for each lead.
    let mut odds: Vec<f64> = offset.iter().map(|log_odds| log_odds.exp()).collect();
    let begin = |feature: &Feature| {
        let bins = sums(feature, data, training, &odds);
        let mut prior = Prior::new(feature, &bins, belief);
        prior.adapt(&bins);
        (vec![0.0; prior.effects.len()], prior)
    };
    let mut fitted: Vec<(Vec<f64>, Prior)> = data.features.iter().map(begin).collect();
    for _ in 0..SWEEPS {
        for (feature, (sizes, prior)) in data.features.iter().zip(&mut fitted) {
            let factors: Vec<f64> =
                step(prior, sizes, sums(feature, data, training, &odds)).into_iter().map(f64::exp).collect();
            odds.iter_mut().zip(&*feature.bins).for_each(|(odds, &bin)| *odds *= factors[usize::from(bin)]);
        }
    }
    odds.into_iter().map(f64::ln).collect()
}

fn sums(feature: &Feature, data: &Dataset, training: &[usize], odds: &[f64]) -> Vec<Sums> {
    let mut bins = vec![Sums::default(); feature.width];
    for &lead in training {
        let chance = odds[lead] / (1.0 + odds[lead]);
        let residual = f64::from(data.converted[lead]) - chance;
        bins[usize::from(feature.bins[lead])] += Sums { residual, weight: chance * (1.0 - chance) };
    }
    bins
}

/// Takes one Newton step in the `sizes` of a feature's effects and in the intercept. Returns how far each bin moves.
fn step(prior: &Prior, sizes: &mut [f64], mut bins: Vec<Sums>) -> Vec<f64> {
    let (mut moves, mut changes) = (vec![0.0; bins.len()], vec![0.0; sizes.len()]);
    let mut shift = |bins: &mut [Sums], bin: usize, by: f64| {
        moves[bin] += by;
        bins[bin].residual -= by * bins[bin].weight;
    };
    for _ in 0..INNER_SWEEPS {
        for ((effect, size), change) in prior.effects.iter().zip(&*sizes).zip(&mut changes) {
            let Sums { residual, weight } = effect.sums(&bins);
            let by = (residual - (size + *change) / effect.variance) / (weight + 1.0 / effect.variance);
            *change += by;
            effect.shares.iter().for_each(|&(bin, share)| shift(&mut bins, bin, by * share));
        }
        let intercept = bins.iter().copied().sum::<Sums>().mean(f64::EPSILON);
        (0..bins.len()).for_each(|bin| shift(&mut bins, bin, intercept));
    }
    let damping = MAX_STEP / moves.iter().fold(MAX_STEP, |largest, by| by.abs().max(largest));
    sizes.iter_mut().zip(changes).for_each(|(size, change)| *size += damping * change);
    moves.into_iter().map(|by| damping * by).collect()
}
