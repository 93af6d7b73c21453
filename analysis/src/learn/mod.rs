//! Learning a few readable rules that rank leads nearly as well as a black box.
//!
//! Rules that are fitted straight to outcomes chase luck, since each is picked as the best of thousands. So the
//! work has two steps. Gradient boosting, which averages hundreds of small trees, first estimates each lead's
//! log-odds. Rules are then chosen one at a time to imitate those estimates, which have far less noise in them.
//!
//! Both steps are repeated on five folds. The held-out leads choose the number of trees and of rules, and give the
//! AUC that is reported. Nothing depends on the clock, the machine or the number of cores.

mod boost;
mod data;
mod grouping;
mod lead_set;
mod least_squares;
mod random;
mod scorecard;
mod search;
mod split;

use std::{iter, panic, thread};

use self::{boost::Booster, least_squares::FitTarget, search::Search};
pub use self::{
    data::{BinSet, Dataset, Feature, ModelTerm, UNMATCHED},
    random::Random,
    scorecard::Scorecard,
};
use crate::statistics::{Estimate, Histogram};

const FOLDS: usize = 5;
/// Of each outcome, so that every fold holds two.
pub const MIN_LEADS_PER_OUTCOME: usize = 2 * FOLDS;
const TREES_PER_ROUND: usize = 10;
const MAX_ROUNDS: usize = 30;
/// Boosting stops after this many rounds without a gain on the held-out leads.
const MAX_IDLE_ROUNDS: usize = 4;
/// The held-out AUC that each rule must add, in standard errors of that AUC.
const PRICE_OF_A_RULE: f64 = 0.02;
/// Standard errors above 0.5. It is more than the usual 1.96, because the folds train on each other's leads.
const MIN_SIGNAL: f64 = 3.3;
/// How often [`learn`] reports progress, at most.
pub const STEPS: u64 = (MAX_ROUNDS + FOLDS + 1) as u64;

pub struct Learned {
    /// It has no rules where there is no signal.
    pub scorecard: Scorecard,
    /// From leads that the rules were not fitted to. `None` where there is too little to try.
    pub estimate: Option<Estimate>,
    /// The scores of those leads, fold by fold.
    pub held_out: Vec<Histogram>,
}

struct Fold {
    training: Vec<usize>,
    held_out: Vec<usize>,
}

pub fn learn(data: &Dataset, max_rules: usize, on_step: &(impl Fn() + Sync)) -> Learned {
    let converted = data.converted.iter().filter(|&&converted| converted).count();
    if data.features.is_empty() || converted.min(data.leads() - converted) < MIN_LEADS_PER_OUTCOME {
        return Learned { scorecard: Scorecard::EMPTY, estimate: None, held_out: Vec::new() };
    }
    let folds = folds(data);
    let log_odds = boost(data, &folds, on_step);
    let curves = in_parallel(folds.iter().zip(&log_odds), |(fold, log_odds)| {
        let of_training = fold.training.iter().map(|&lead| log_odds[lead]).collect();
        let scorecards = imitate(&data.select(&fold.training), of_training, max_rules);
        on_step();
        scorecards.iter().map(|scorecard| measure(scorecard, data, &fold.held_out)).collect::<Vec<_>>()
    });
    // Each fold is measured at the size that the others choose, since picking the best size would flatter it.
    let of_fold = |fold: usize| {
        let others: Vec<_> =
            (0..FOLDS).filter(|&other| other != fold).map(|other| curves[other].clone()).collect();
        at_size(&curves[fold], best_size(&others, max_rules)).clone()
    };
    let held_out: Vec<Histogram> = (0..FOLDS).map(of_fold).collect();
    let estimate = mean_estimate(&held_out);
    if estimate.auc - 0.5 <= MIN_SIGNAL * estimate.chance_variance.sqrt() {
        return Learned { scorecard: Scorecard::EMPTY, estimate: Some(estimate), held_out };
    }
    let mean =
        (0..data.leads()).map(|lead| log_odds.iter().map(|fold| fold[lead]).sum::<f64>() / FOLDS as f64);
    let scorecard =
        imitate(data, mean.collect(), best_size(&curves, max_rules)).pop().unwrap_or(Scorecard::EMPTY);
    on_step();
    Learned { scorecard, estimate: Some(estimate), held_out }
}

/// Each of `curves` has a fold's held-out scores for each number of rules.
fn best_size(curves: &[Vec<Histogram>], max_rules: usize) -> usize {
    let estimate = |size| mean_estimate(curves.iter().map(|curve| at_size(curve, size)));
    let price = PRICE_OF_A_RULE * estimate(max_rules).variance.sqrt();
    let worth = |size: usize| estimate(size).auc - price * size as f64;
    (1..=max_rules).rev().max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(0)
}

/// A fold that ran out of useful rules keeps its last ones.
fn at_size(curve: &[Histogram], size: usize) -> &Histogram {
    &curve[size.min(curve.len() - 1)]
}

/// Each fold gets the same share of converted leads.
fn folds(data: &Dataset) -> Vec<Fold> {
    let mut order: Vec<usize> = (0..data.leads()).collect();
    Random(0).shuffle(&mut order);
    order.sort_by_key(|&lead| data.converted[lead]);
    let mut fold_of = vec![0; data.leads()];
    order.iter().enumerate().for_each(|(position, &lead)| fold_of[lead] = position % FOLDS);
    let fold = |fold| {
        let (held_out, training) = (0..data.leads()).partition(|&lead| fold_of[lead] == fold);
        Fold { training, held_out }
    };
    (0..FOLDS).map(fold).collect()
}

/// Each fold's log-odds for all leads, after the number of trees that is best for the folds together.
fn boost(data: &Dataset, folds: &[Fold], on_step: &impl Fn()) -> Vec<Vec<f64>> {
    let mut boosters: Vec<Booster> =
        folds.iter().zip(1..).map(|(fold, seed)| Booster::new(data, &fold.training, seed)).collect();
    let (mut best_loss, mut best_round, mut best) = (f64::INFINITY, 0, Vec::new());
    for round in 0..MAX_ROUNDS {
        let losses = in_parallel(boosters.iter_mut(), |booster| {
            (0..TREES_PER_ROUND).for_each(|_| booster.add_tree());
            booster.held_out_loss()
        });
        on_step();
        let loss: f64 = losses.iter().sum();
        if round == 0 || loss < best_loss {
            (best_loss, best_round) = (loss, round);
            best = boosters.iter().map(|booster| booster.log_odds.clone()).collect();
        } else if round >= best_round + MAX_IDLE_ROUNDS {
            break;
        }
    }
    best
}

/// The scorecards of no rules, one rule and so on, up to `max_rules` or until no rule helps.
fn imitate(data: &Dataset, log_odds: Vec<f64>, max_rules: usize) -> Vec<Scorecard> {
    // An error matters most where the outcome is least certain, as in a logistic regression.
    let weight = |&log_odds: &f64| (boost::probability(log_odds) * boost::probability(-log_odds)).max(0.002);
    let target = FitTarget { weights: log_odds.iter().map(weight).collect(), values: log_odds };
    let mut search = Search::new(data, &target);
    iter::once(Scorecard::EMPTY).chain(iter::from_fn(|| search.add_rule()).take(max_rules)).collect()
}

fn measure(scorecard: &Scorecard, data: &Dataset, leads: &[usize]) -> Histogram {
    let mut scores = Histogram::default();
    leads.iter().for_each(|&lead| scores.count(scorecard.score(data, lead), data.converted[lead]));
    scores
}

fn mean_estimate<'a>(folds: impl IntoIterator<Item = &'a Histogram>) -> Estimate {
    Estimate::mean(&folds.into_iter().filter_map(Histogram::estimate).collect::<Vec<_>>())
}

fn in_parallel<T: Send, R: Send>(items: impl Iterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.map(|item| scope.spawn(|| work(item))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
}
