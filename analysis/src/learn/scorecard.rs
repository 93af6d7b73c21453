//! Turning fitted log-odds into whole points between 0 and 100.

use super::data::{Dataset, ModelTerm};

/// The scores of the leads span at most this, which leaves room for rounding and for new combinations of rules.
const MAX_SPREAD: f64 = 94.0;
/// Keeps a weak signal from being stretched over the whole scale.
const MAX_POINTS_PER_LOG_ODDS: f64 = 30.0;

#[derive(Clone)]
pub struct Scorecard {
    pub base_score: i32,
    pub rules: Vec<ScoredRule>,
}

#[derive(Clone)]
pub struct ScoredRule {
    /// All of them must match.
    pub terms: Vec<ModelTerm>,
    pub points: i32,
}

impl Scorecard {
    /// Gives every lead the middle of the scale.
    pub const EMPTY: Self = Self { base_score: 50, rules: Vec::new() };

    /// `rules` come with their log-odds, and `sums` are the totals of those for each lead. A rule that is
    /// worth less than half a point is dropped.
    pub(super) fn new(rules: Vec<(Vec<ModelTerm>, f64)>, sums: impl Iterator<Item = f64>) -> Self {
        // The range includes 0, so that the base score is on the scale too.
        let (low, high) = sums.fold((0.0_f64, 0.0_f64), |(low, high), sum| (low.min(sum), high.max(sum)));
        let scale = (MAX_SPREAD / (high - low)).min(MAX_POINTS_PER_LOG_ODDS);
        let scored = |(terms, log_odds): (_, f64)| ScoredRule {
            terms,
            points: (scale * log_odds).round().clamp(-100.0, 100.0) as i32,
        };
        Self {
            base_score: (50.0 - scale * (low + high) / 2.0).round() as i32,
            rules: rules.into_iter().map(scored).filter(|rule| rule.points != 0).collect(),
        }
    }

    pub fn score(&self, data: &Dataset, lead: usize) -> u8 {
        let matched = self.rules.iter().filter(|rule| rule.terms.iter().all(|term| term.matches(data, lead)));
        (self.base_score + matched.map(|rule| rule.points).sum::<i32>()).clamp(0, 100) as u8
    }
}
