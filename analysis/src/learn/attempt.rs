//! One attempt at learning: from some of the leads to a scorecard, and its ranking of the others.

use std::iter;

use super::{
    Candidate, HeldOut, Phrases, additive,
    boost::{Booster, probability},
    data::{Dataset, Feature, Shape},
    folds::Division,
    least_squares::FitTarget,
    scorecard::{Scorecard, Training},
    search::Search,
    start::{Offset, Start},
};

/// A rule must explain this much in chi-square units, and this share of all that there is to explain.
const MIN_GAIN: f64 = 0.08;
const MIN_GAIN_SHARE: f64 = 0.0012;

pub struct Attempt<'a> {
    pub division: Division,
    /// It has all the leads. Its features are those of the starting rules, of the columns and of `candidates`.
    pub data: Dataset,
    pub candidates: Vec<Candidate>,
    /// It has only the features of the starting rules and of the columns.
    shared: &'a Dataset,
    start: &'a Start<'a>,
    offset: Offset,
}

impl<'a> Attempt<'a> {
    pub fn new(division: Division, shared: &'a Dataset, phrases: Option<&Phrases>, start: &'a Start) -> Self {
        let (training, offset) = (&division.training, start.offset(&shared.converted, &division.training));
        // Phrases are only asked to explain what the columns cannot, or every word would stand for a long chat.
        let propose = |phrases: &Phrases| {
            phrases.propose(training, &additive::fit(shared, training, &offset.log_odds, start.belief()))
        };
        let candidates = phrases.map(propose).unwrap_or_default();
        let feature = |candidate: &Candidate| {
            let mut bins = vec![0; shared.leads()];
            candidate.matched.iter().for_each(|&lead| bins[lead] = 1);
            Feature { bins: bins.into(), width: 2, shape: Shape::Answers }
        };
        let features = shared.features.iter().cloned().chain(candidates.iter().map(feature)).collect();
        Self {
            division,
            data: Dataset { features, converted: shared.converted.clone() },
            candidates,
            shared,
            start,
            offset,
        }
    }

    /// Returns a booster that starts from the additive model, and has no trees yet.
    pub fn booster(&self) -> Booster<'_> {
        let training = &self.division.training;
        let mut offset = self.offset.log_odds.clone();
        for Candidate { matched, effect, .. } in &self.candidates {
            // The candidates together must leave the mean lead where it was, as there may be no column to restore it.
            let mean = effect * matched.len() as f64 / offset.len() as f64;
            offset.iter_mut().for_each(|it| *it -= mean);
            matched.iter().for_each(|&lead| offset[lead] += effect);
        }
        Booster::new(
            self.shared,
            training,
            additive::fit(self.shared, training, &offset, self.start.belief()),
        )
    }

    /// Returns the rules that best imitate `log_odds`. There are at most `max_rules`, unless more are starting rules.
    pub fn imitate(&self, log_odds: &[f64], max_rules: usize) -> Scorecard {
        let leads = &self.division.training;
        let of_leads = |value: &dyn Fn(usize) -> f64| leads.iter().copied().map(value).collect::<Vec<f64>>();
        let target = FitTarget {
            values: of_leads(&|lead| log_odds[lead] - self.offset.log_odds[lead]),
            // An error matters most where the outcome is least certain, as in a logistic regression.
            weights: of_leads(&|lead| {
                (probability(log_odds[lead]) * probability(-log_odds[lead])).max(0.002)
            }),
        };
        let data = self.data.select(leads);
        let totals = of_leads(&|lead| self.start.totals[lead]);
        let training = Training { data: &data, start: self.start, totals, slope: self.offset.slope };
        let mut search = Search::new(&data, &target);
        let min_gain = MIN_GAIN + MIN_GAIN_SHARE * search.error();
        let mut best = Scorecard::new(search.effects(), &training);
        for effects in iter::from_fn(|| search.add_rule(min_gain)).take(max_rules) {
            let mut next = Scorecard::new(effects, &training);
            if next.rule_count() > max_rules {
                // A column's first two rules come together, and one of them is better than none.
                if best.rule_count() == 0 {
                    next.rules.sort_by_key(|rule| -rule.points.abs());
                    next.rules.truncate(max_rules);
                    best = next;
                }
                break;
            }
            best = next;
        }
        best
    }

    /// `present` has all the starting rules, also any that were dropped.
    pub fn rank_held_out(&self, scorecard: &Scorecard, present: &Start) -> Vec<HeldOut> {
        let leads = &self.division.held_out;
        let ranks = percentiles(leads.iter().map(|&lead| scorecard.score(&self.data, self.start, lead)));
        let before = percentiles(leads.iter().map(|&lead| present.totals[lead].clamp(0.0, 100.0) as u8));
        let held_out = |((&lead, rank), starting_rank)| HeldOut { lead, rank, starting_rank };
        leads.iter().zip(ranks).zip(before).map(held_out).collect()
    }
}

/// Each attempt has a scale of its own, and as percentiles their scores can be pooled. Equal scores stay equal.
fn percentiles(scores: impl Iterator<Item = u8>) -> Vec<u8> {
    let scores: Vec<u8> = scores.collect();
    let mut sorted = scores.clone();
    sorted.sort_unstable();
    let percentile = |score: &u8| {
        let (below, up_to) =
            (sorted.partition_point(|it| it < score), sorted.partition_point(|it| it <= score));
        (50.0 * (below + up_to) as f64 / sorted.len() as f64).round() as u8
    };
    scores.iter().map(percentile).collect()
}
