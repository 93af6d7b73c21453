//! A logistic regression on thousands of phrases, of which a few may be strong and the rest are weak.
//!
//! It first looks for the strong phrases alone, so that those stand out undiluted. Only if the other phrases still tell
//! of the outcome together does it weigh them all, under a variance that is fitted to them (empirical Bayes).

use std::array;

use super::{MIN_LEADS, diffuse};
use crate::learn::{boost::probability, split::Sums};

/// The variances of the effects of the two kinds of strong phrase, in log-odds, and each kind's share.
const STRONG_KINDS: [(f64, f64); 2] = [(1.0, 0.7), (6.25, 0.3)];
/// How many strong phrases are expected at first, and the most that they may be of all phrases.
const STRONG_PHRASES: f64 = 3.0;
const MAX_STRONG_SHARE: f64 = 0.1;
/// The variance of a weak phrase's effect, where its fit starts and at most.
const FIRST_WEAK_VARIANCE: f64 = 0.04;
const MAX_WEAK_VARIANCE: f64 = 1.0;
/// Phrases that go together share their evidence, which makes the fitted variance too small by about this factor.
const LOOSENING: f64 = 1.2;
const STRONG_SWEEPS: usize = 6;
const RECOUNTS: usize = 2;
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

    let chances = regression.fit_strong(STRONG_PHRASES);
    let phrases = regression.order.iter().map(|&phrase| &said_by[phrase][..]);
    match diffuse::has_signal(phrases, &errors(&regression.log_odds, outcomes)) {
        true => regression.fit_weak(),
        false => regression.keep_only_strong(chances),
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
    /// Returns each phrase's chance of being strong, where `expected` phrases are strong and the others have no effect.
    fn fit_strong(&mut self, expected: f64) -> Vec<f64> {
        let (prior, mut chances) = (self.prior(expected, 0.0), vec![0.0; self.effects.len()]);
        for _ in 0..STRONG_SWEEPS {
            self.sweep(|phrase, sums| {
                let Posterior { effect, chance_of_weak } = Posterior::of(sums, prior);
                chances[phrase] = 1.0 - chance_of_weak;
                effect
            });
        }
        chances
    }

    /// Each strong phrase that is found makes another more likely, so they are fitted again under their own number.
    fn keep_only_strong(&mut self, mut chances: Vec<f64>) {
        for _ in 0..RECOUNTS {
            chances = self.fit_strong(chances.iter().sum::<f64>().max(STRONG_PHRASES));
        }
        self.effects.iter_mut().zip(chances).filter(|it| it.1 < 0.5).for_each(|(effect, _)| *effect = 0.0);
    }

    /// After each sweep, the variance is the weak effects' squares over their degrees of freedom (MacKay's update).
    fn fit_weak(&mut self) {
        let mut variance = FIRST_WEAK_VARIANCE;
        for _ in 0..WEAK_SWEEPS {
            let (prior, mut squares, mut freedom) =
                (self.prior(STRONG_PHRASES, variance), FIRST_WEAK_VARIANCE, 1.0);
            self.sweep(|_, sums| {
                let Posterior { effect, chance_of_weak } = Posterior::of(sums, prior);
                squares += chance_of_weak * sums.mean(variance.recip()).powi(2);
                freedom += chance_of_weak * sums.weight / (sums.weight + variance.recip());
                effect
            });
            variance = (LOOSENING * squares / freedom).min(MAX_WEAK_VARIANCE);
        }
    }

    fn prior(&self, strong_phrases: f64, weak_variance: f64) -> Prior {
        let strong = (strong_phrases / self.order.len() as f64).min(MAX_STRONG_SHARE);
        let [first, second] = STRONG_KINDS.map(|(variance, share)| (variance, share * strong));
        [(weak_variance, 1.0 - strong), first, second]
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

/// The variance and the share of each kind of phrase, the weak kind first.
type Prior = [(f64, f64); 3];

struct Posterior {
    /// The mean of the phrase's effect.
    effect: f64,
    chance_of_weak: f64,
}

impl Posterior {
    fn of(Sums { residual: slope, weight: curvature }: Sums, prior: Prior) -> Self {
        let means = prior.map(|(variance, _)| slope * variance / (1.0 + curvature * variance));
        let logs: [f64; 3] = array::from_fn(|kind| {
            let (variance, share) = prior[kind];
            share.ln() + (slope * means[kind] - (curvature * variance).ln_1p()) / 2.0
        });
        let largest = logs.into_iter().fold(f64::MIN, f64::max);
        let odds = logs.map(|log| (log - largest).exp());
        let chances = odds.map(|it| it / odds.iter().sum::<f64>());
        let effect = chances.iter().zip(means).map(|(chance, mean)| chance * mean).sum();
        Self { effect, chance_of_weak: chances[0] }
    }
}
