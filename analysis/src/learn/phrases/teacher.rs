//! A logistic regression on thousands of phrases, whose prior is learned from the phrases themselves.
//!
//! Each effect is drawn from a mixture of normal distributions, and the shares of the mixture are fitted along with the
//! effects (empirical Bayes, by coordinate ascent). So a few strong phrases stand out undiluted, many weak ones add up,
//! and noise is shrunk to nothing.

use std::array;

use super::MIN_LEADS;
use crate::learn::{boost::probability, split::Sums};

/// The standard deviations of the mixture's parts in log-odds, and the shares that they start with.
const SCALES: [f64; 5] = [0.0, 0.15, 0.4, 1.0, 2.5];
const FIRST_SHARES: [f64; 5] = [0.7, 0.2, 0.07, 0.02, 0.01];
/// Phrases that go together share their evidence, which makes the fitted prior too narrow. So when effects are
/// estimated, each part gets this many times the odds against the narrower part before it.
const LOOSENING: f64 = 2.5;
const SWEEPS: usize = 15;
/// The most that one sweep moves an effect. Newton's method overshoots where an outcome is nearly certain.
const MAX_STEP: f64 = 1.0;
/// No lead weighs less than this share of what it would at the mean conversion rate.
const MIN_WEIGHT: f64 = 0.2;
/// A word of tone says little to a reader, so its leads must differ by this many standard errors.
const MIN_TONE_EVIDENCE: f64 = 6.0;

pub struct Evidence<'a> {
    pub said_by: &'a [Vec<u32>],
    pub is_tone: &'a [bool],
    /// A lead that is held out has none.
    pub outcomes: &'a [Option<bool>],
    /// Each lead's log-odds without the phrases.
    pub offset: &'a [f64],
}

pub struct Teacher {
    /// The log-odds that each phrase adds. It is 0 where that goes against how the phrase's own leads ended.
    pub effects: Vec<f64>,
    /// For each lead, what all its phrases add, times the weight of an error there.
    pub targets: Vec<Sums>,
}

pub fn fit(evidence: &Evidence) -> Teacher {
    let Evidence { said_by, is_tone, outcomes, offset } = *evidence;
    let mut log_odds = offset.to_vec();
    let alone = z_scores(said_by, &errors(&log_odds, outcomes));
    let is_common = |&phrase: &usize| {
        said_by[phrase].iter().filter(|&&lead| outcomes[lead as usize].is_some()).nth(MIN_LEADS - 1).is_some()
    };
    let is_telling = |&phrase: &usize| !is_tone[phrase] || alone[phrase].abs() >= MIN_TONE_EVIDENCE;
    // Of phrases that go together, the one that is fitted first takes the credit.
    let mut order: Vec<usize> = (0..said_by.len()).filter(is_common).filter(is_telling).collect();
    order.sort_by(|&a, &b| alone[b].abs().total_cmp(&alone[a].abs()));

    let (mut effects, mut shares) = (vec![0.0; said_by.len()], FIRST_SHARES);
    for _ in 0..SWEEPS {
        let mut leads = errors(&log_odds, outcomes);
        let (mut all, mut next_shares) = (leads.iter().copied().sum::<Sums>(), FIRST_SHARES);
        let loosened: [f64; 5] = array::from_fn(|part| shares[part] * LOOSENING.powi(part as i32));
        for &phrase in &order {
            let own = sum(&said_by[phrase], &leads);
            let Sums { residual, weight } = contrast(own, all);
            let slope = residual + weight * effects[phrase];
            let (_, parts) = posterior(slope, weight, shares);
            let effect = posterior(slope, weight, loosened).0;
            next_shares.iter_mut().zip(parts).for_each(|(share, part)| *share += part);
            let step = (effect - effects[phrase]).clamp(-MAX_STEP, MAX_STEP);
            effects[phrase] += step;
            all.residual -= step * own.weight;
            for lead in said_by[phrase].iter().map(|&lead| lead as usize) {
                leads[lead].residual -= step * leads[lead].weight;
                log_odds[lead] += step;
            }
        }
        log_odds.iter_mut().for_each(|it| *it += all.mean(f64::EPSILON));
        shares = next_shares.map(|share| share / next_shares.iter().sum::<f64>());
    }

    let weights = errors(&log_odds, outcomes).into_iter().map(|it| it.weight);
    let target =
        |(lead, weight): (usize, f64)| Sums { residual: weight * (log_odds[lead] - offset[lead]), weight };
    effects
        .iter_mut()
        .zip(alone)
        .filter(|(effect, alone)| **effect * alone <= 0.0)
        .for_each(|it| *it.0 = 0.0);
    Teacher { effects, targets: weights.enumerate().map(target).collect() }
}

/// Returns the slope and the curvature of each lead's log-likelihood.
fn errors(log_odds: &[f64], outcomes: &[Option<bool>]) -> Vec<Sums> {
    let known = || outcomes.iter().flatten();
    let rate = known().filter(|&&converted| converted).count() as f64 / known().count() as f64;
    let least = MIN_WEIGHT * rate * (1.0 - rate);
    let error = |(&log_odds, outcome): (&f64, &Option<bool>)| {
        let chance = probability(log_odds);
        let weight = (chance * (1.0 - chance)).max(least);
        outcome.map(|converted| Sums { residual: f64::from(converted) - chance, weight }).unwrap_or_default()
    };
    log_odds.iter().zip(outcomes).map(error).collect()
}

pub fn sum(positions: &[u32], leads: &[Sums]) -> Sums {
    positions.iter().map(|&lead| leads[lead as usize]).sum()
}

/// Returns the sums by which some leads differ from `all`, once an intercept has taken what they share.
pub fn contrast(own: Sums, all: Sums) -> Sums {
    let share = own.weight / all.weight;
    Sums { residual: own.residual - share * all.residual, weight: (own.weight * (1.0 - share)).max(1e-6) }
}

pub fn z_score(own: Sums, all: Sums) -> f64 {
    let Sums { residual, weight } = contrast(own, all);
    residual / weight.sqrt()
}

fn z_scores(said_by: &[Vec<u32>], leads: &[Sums]) -> Vec<f64> {
    let all = leads.iter().copied().sum();
    said_by.iter().map(|own| z_score(sum(own, leads), all)).collect()
}

/// Returns an effect's posterior mean, and the chance that it is from each part of the mixture.
fn posterior(slope: f64, curvature: f64, shares: [f64; 5]) -> (f64, [f64; 5]) {
    let variances = SCALES.map(|scale| scale * scale / (1.0 + curvature * scale * scale));
    let logs: [f64; 5] = array::from_fn(|part| {
        shares[part].ln()
            + (slope * slope * variances[part] - (curvature * SCALES[part].powi(2)).ln_1p()) / 2.0
    });
    let largest = logs.into_iter().fold(f64::MIN, f64::max);
    let odds = logs.map(|log| (log - largest).exp());
    let chances = odds.map(|it| it / odds.iter().sum::<f64>());
    (chances.iter().zip(variances).map(|(chance, variance)| chance * variance * slope).sum(), chances)
}
