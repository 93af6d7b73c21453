//! A logistic regression on thousands of phrases, in which each effect is drawn from a mixture of normal distributions.
//!
//! It first looks for a few strong phrases, so that those stand out undiluted. Only if the other phrases still tell
//! of the outcome together does it weigh them all, with a mixture that is fitted to them (empirical Bayes).

use std::array;

use super::{MIN_LEADS, diffuse};
use crate::learn::{boost::probability, split::Sums};

/// A share for each of [`SCALES`].
type Mixture = [f64; 5];

/// The standard deviations of the mixture's parts, in log-odds.
const SCALES: [f64; 5] = [0.0, 0.15, 0.4, 1.0, 2.5];
/// How many strong phrases are expected, and the most that they may be of all phrases.
const STRONG_PHRASES: f64 = 3.0;
const MAX_STRONG_SHARE: f64 = 0.1;
/// The mixture that the fit of many weak phrases starts from.
const MANY_WEAK: Mixture = [0.7, 0.2, 0.07, 0.02, 0.01];
/// Phrases that go together share their evidence, which makes a fitted mixture too narrow. So when effects are
/// estimated, each part gets this many times the odds against the narrower part before it.
const LOOSENING: f64 = 2.5;
const STRONG_SWEEPS: usize = 6;
const WEAK_SWEEPS: usize = 12;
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
    /// The log-odds that each phrase adds. It is 0 for a phrase that no rule should list.
    pub effects: Vec<f64>,
    /// For each lead, what all its phrases add, times the weight of an error there.
    pub targets: Vec<Sums>,
}

struct Regression<'a> {
    evidence: &'a Evidence<'a>,
    /// The phrases that may be learned from, in the order in which they are fitted.
    order: Vec<usize>,
    effects: Vec<f64>,
    log_odds: Vec<f64>,
}

pub fn fit(evidence: &Evidence) -> Teacher {
    let Evidence { said_by, is_tone, outcomes, offset } = *evidence;
    let alone = z_scores(said_by, &errors(offset, outcomes));
    let is_usable = |&phrase: &usize| {
        let mut known = said_by[phrase].iter().filter(|&&lead| outcomes[lead as usize].is_some());
        known.nth(MIN_LEADS - 1).is_some() && (!is_tone[phrase] || alone[phrase].abs() >= MIN_TONE_EVIDENCE)
    };
    // Of phrases that go together, the one that is fitted first takes the credit.
    let mut order: Vec<usize> = (0..said_by.len()).filter(is_usable).collect();
    order.sort_by(|&a, &b| alone[b].abs().total_cmp(&alone[a].abs()));
    let mut regression =
        Regression { evidence, order, effects: vec![0.0; said_by.len()], log_odds: offset.to_vec() };

    let doubtful = regression.fit_strong();
    let phrases = regression.order.iter().map(|&phrase| &said_by[phrase][..]);
    match diffuse::has_signal(phrases, &errors(&regression.log_odds, outcomes)) {
        true => regression.fit_weak(),
        false => doubtful.into_iter().for_each(|phrase| regression.effects[phrase] = 0.0),
    }

    let Regression { mut effects, log_odds, .. } = regression;
    // A phrase that only corrects others would puzzle a reader, since its own leads ended the other way.
    for (effect, _) in effects.iter_mut().zip(alone).filter(|(effect, alone)| **effect * alone <= 0.0) {
        *effect = 0.0;
    }
    let target = |(lead, Sums { weight, .. }): (usize, Sums)| Sums {
        residual: weight * (log_odds[lead] - offset[lead]),
        weight,
    };
    Teacher { effects, targets: errors(&log_odds, outcomes).into_iter().enumerate().map(target).collect() }
}

impl Regression<'_> {
    /// Returns the phrases that more likely than not have no effect.
    fn fit_strong(&mut self) -> Vec<usize> {
        let share = (STRONG_PHRASES / self.order.len() as f64).min(MAX_STRONG_SHARE);
        let few_strong = [1.0 - share, 0.0, 0.0, 0.7 * share, 0.3 * share];
        let mut doubtful = Vec::new();
        for _ in 0..STRONG_SWEEPS {
            doubtful.clear();
            self.sweep(|phrase, sums| {
                let (effect, chances) = posterior(sums, few_strong);
                doubtful.extend((chances[0] > 0.5).then_some(phrase));
                effect
            });
        }
        doubtful
    }

    fn fit_weak(&mut self) {
        let mut mixture = MANY_WEAK;
        for _ in 0..WEAK_SWEEPS {
            let loosened = array::from_fn(|part| mixture[part] * LOOSENING.powi(part as i32));
            let mut counts = MANY_WEAK;
            self.sweep(|_, sums| {
                counts
                    .iter_mut()
                    .zip(posterior(sums, mixture).1)
                    .for_each(|(count, chance)| *count += chance);
                posterior(sums, loosened).0
            });
            mixture = counts.map(|count| count / counts.iter().sum::<f64>());
        }
    }

    /// Gives each phrase in turn the effect that `estimate` returns, from its sums as they would be without it.
    fn sweep(&mut self, mut estimate: impl FnMut(usize, Sums) -> f64) {
        let mut leads = errors(&self.log_odds, self.evidence.outcomes);
        let mut all: Sums = leads.iter().copied().sum();
        for &phrase in &self.order {
            let (said_by, effect) = (&self.evidence.said_by[phrase], &mut self.effects[phrase]);
            let own = sum(said_by, &leads);
            let Sums { residual, weight } = contrast(own, all);
            let wanted = estimate(phrase, Sums { residual: residual + weight * *effect, weight });
            let step = (wanted - *effect).clamp(-MAX_STEP, MAX_STEP);
            *effect += step;
            all.residual -= step * own.weight;
            for lead in said_by.iter().map(|&lead| lead as usize) {
                leads[lead].residual -= step * leads[lead].weight;
                self.log_odds[lead] += step;
            }
        }
        self.log_odds.iter_mut().for_each(|it| *it += all.mean(f64::EPSILON));
    }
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
fn posterior(Sums { residual: slope, weight: curvature }: Sums, shares: Mixture) -> (f64, Mixture) {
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
