//! Turning fitted log-odds into whole points between 0 and 100.

use super::{
    data::{BinSet, Dataset, ModelTerm, Shape},
    search::Effects,
    start::Start,
};

/// Scores stay this far from 0 and 100, which leaves room for rounding and for new combinations of rules.
const MARGIN: f64 = 3.0;
/// This keeps a weak signal from being stretched over the whole scale.
const MAX_POINTS_PER_LOG_ODDS: f64 = 22.0;

#[derive(Clone)]
pub struct Scorecard {
    pub base_score: i32,
    /// The new points of each starting rule.
    pub starting_points: Vec<i32>,
    pub rules: Vec<ScoredRule>,
}

#[derive(Clone)]
pub struct ScoredRule {
    /// A lead must match all of these.
    pub terms: Vec<ModelTerm>,
    pub points: i32,
}

/// The leads that a scorecard is fitted to.
pub struct Training<'a> {
    pub data: &'a Dataset,
    pub start: &'a Start<'a>,
    /// The starting score of each of these leads, and the log-odds that a point of it is worth.
    pub totals: Vec<f64>,
    pub slope: Option<f64>,
}

impl Scorecard {
    /// The starting rules keep their scale and their mean score as far as the range from 0 to 100 allows. A rule that
    /// is worth less than half a point is dropped.
    pub fn new(effects: Effects, training: &Training) -> Self {
        let Training { data, start, totals, slope } = training;
        let rules = centre_categories(effects.rules, data);
        let (old_base, per_point) = (f64::from(start.config.base_score.get()), slope.unwrap_or_default());
        let sum = |lead: usize| {
            let moved =
                effects.moves.iter().map(|&(it, by)| by * f64::from(data.features[it].bins[lead]) / 100.0);
            let matched = rules.iter().filter(|(terms, _)| terms.iter().all(|term| term.matches(data, lead)));
            per_point * (totals[lead] - old_base) + moved.chain(matched.map(|rule| rule.1)).sum::<f64>()
        };
        let sums: Vec<f64> = (0..data.leads()).map(sum).collect();
        // The range includes 0, so that the base score is on the scale too.
        let (low, high) = range(sums.iter().copied());
        let (old_low, old_high) = range(totals.iter().map(|total| total - old_base));
        // Rules that these leads cannot test, such as chat rules in an export, keep half of the scale.
        let room = (100.0 - 2.0 * MARGIN) / if start.has_untested_rules() { 2.0 } else { 1.0 };
        let scale = (room.max(old_high - old_low) / (high - low))
            .min(slope.map_or(MAX_POINTS_PER_LOG_ODDS, f64::recip));
        let to_points = |log_odds: f64| (scale * log_odds).round().clamp(-100.0, 100.0) as i32;

        let mut starting_points = start.points();
        for &(feature, by) in &effects.moves {
            let points = &mut starting_points[start.rule_of(feature)];
            *points = to_points(per_point * f64::from(*points) + by);
        }
        let same_mean = if slope.is_some() { mean(totals) } else { old_base } - scale * mean(&sums);
        let (least, most) = (MARGIN - scale * low, 100.0 - MARGIN - scale * high);
        let scored = rules.into_iter().map(|(terms, it)| ScoredRule { terms, points: to_points(it) });
        Self {
            base_score: same_mean.clamp(least.min(most), most.max(least)).round().clamp(0.0, 100.0) as i32,
            starting_points,
            rules: scored.filter(|rule| rule.points != 0).collect(),
        }
    }

    pub fn rule_count(&self) -> usize {
        self.starting_points.len() + self.rules.len()
    }

    pub fn score(&self, data: &Dataset, start: &Start, lead: usize) -> u8 {
        let matched = self.rules.iter().filter(|rule| rule.terms.iter().all(|term| term.matches(data, lead)));
        let points = start.awarded(&self.starting_points, lead) + matched.map(|it| it.points).sum::<i32>();
        (self.base_score + points).clamp(0, 100) as u8
    }
}

/// Makes the points of each column of categories 0 on average, so that a category that no rule lists, such as a new
/// one, scores as the average does. The categories that had no rule get one for that.
fn centre_categories(mut rules: Vec<(Vec<ModelTerm>, f64)>, data: &Dataset) -> Vec<(Vec<ModelTerm>, f64)> {
    for (position, feature) in data.features.iter().enumerate().filter(|it| it.1.shape == Shape::Categories) {
        let is_own = |terms: &[ModelTerm]| matches!(terms, [term] if term.feature == position);
        let mut effects: Vec<Option<f64>> = vec![None; feature.width];
        for (terms, effect) in rules.iter().filter(|rule| is_own(&rule.0)) {
            terms[0].bins.bins().for_each(|bin| effects[usize::from(bin)] = Some(*effect));
        }
        if effects.iter().all(Option::is_none) {
            continue;
        }
        let sum: f64 = feature.bins.iter().filter_map(|&bin| effects[usize::from(bin)]).sum();
        let average = sum / data.leads() as f64;
        rules.iter_mut().filter(|rule| is_own(&rule.0)).for_each(|rule| rule.1 -= average);
        let is_seen = |bin: &u8| feature.bins.contains(bin);
        let rest =
            (1..feature.width).filter(|&bin| effects[bin].is_none()).map(|bin| bin as u8).filter(is_seen);
        let bins: BinSet = rest.collect();
        rules.extend(
            (bins != BinSet::default()).then(|| (vec![ModelTerm { feature: position, bins }], -average)),
        );
    }
    rules
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
