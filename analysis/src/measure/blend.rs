//! Whether the AI adds anything to the rules, and at which weight.

use domain::values::score::Score;
use serde::Serialize;

use crate::{
    history::StoredScores,
    statistics::{Difference, Histogram, PairedHistogram},
};

/// Weights are tried in steps of one in this many.
const WEIGHT_STEPS: u8 = 20;

#[derive(Clone, Copy)]
pub struct Scores {
    pub rule_score: Score,
    pub ai_score: Option<Score>,
    pub final_score: Score,
    pub converted: bool,
}

impl Scores {
    pub fn new(StoredScores { rule_score, ai_score, final_score }: StoredScores, converted: bool) -> Self {
        Self { rule_score, ai_score, final_score, converted }
    }
}

/// All three are of the same leads: those with an AI score or, where none has one, all.
#[derive(Serialize)]
pub struct AucByScore {
    pub rule_score: Option<f64>,
    pub ai_score: Option<f64>,
    pub final_score: Option<f64>,
}

#[derive(Serialize)]
pub struct BlendReport {
    pub leads_with_ai_score: u64,
    pub auc_by_score: AucByScore,
    pub best_ai_weight: Option<f64>,
    pub auc_at_best_ai_weight: Option<f64>,
    /// The lowest and highest weights that are not worse than the best beyond chance.
    pub ai_weight_interval: Option<[f64; 2]>,
    /// The AUC at the best weight, less that of the rules alone.
    pub ai_gain: Option<Difference>,
}

impl BlendReport {
    pub(crate) fn new(all: &[Scores]) -> Self {
        let with_ai: Vec<Scores> = all.iter().copied().filter(|scores| scores.ai_score.is_some()).collect();
        let compared = if with_ai.is_empty() { all } else { &with_ai };
        let auc_at = |step| auc(&with_ai, |scores| Some(blend(scores, step)));
        // Among equals the lowest weight wins, since the AI costs money.
        let best = (0..=WEIGHT_STEPS)
            .rev()
            .filter_map(|step| Some((step, auc_at(step)?)))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let gain_over = |step| {
            let (mut pairs, (best, _)) = (PairedHistogram::default(), best?);
            with_ai
                .iter()
                .for_each(|scores| pairs.count(blend(scores, best), blend(scores, step), scores.converted));
            pairs.difference()
        };
        let plausible: Vec<u8> = (0..=WEIGHT_STEPS)
            .filter(|&step| gain_over(step).is_some_and(|gain| !gain.beyond_chance))
            .collect();
        Self {
            leads_with_ai_score: with_ai.len() as u64,
            auc_by_score: AucByScore {
                rule_score: auc(compared, |scores| Some(scores.rule_score.get())),
                ai_score: auc(compared, |scores| scores.ai_score.map(Score::get)),
                final_score: auc(compared, |scores| Some(scores.final_score.get())),
            },
            best_ai_weight: best.map(|(step, _)| weight(step)),
            auc_at_best_ai_weight: best.map(|(_, auc)| auc),
            ai_weight_interval: plausible
                .first()
                .zip(plausible.last())
                .map(|(&low, &high)| [weight(low), weight(high)]),
            ai_gain: gain_over(0),
        }
    }
}

fn weight(step: u8) -> f64 {
    f64::from(step) / f64::from(WEIGHT_STEPS)
}

/// The final score that a run would have had at this weight.
fn blend(scores: &Scores, step: u8) -> u8 {
    let [rules, ai] =
        [scores.rule_score, scores.ai_score.unwrap_or(scores.rule_score)].map(|it| f64::from(it.get()));
    let sum = rules * f64::from(WEIGHT_STEPS - step) + ai * f64::from(step);
    (sum / f64::from(WEIGHT_STEPS)).round_ties_even() as u8
}

fn auc(leads: &[Scores], score: impl Fn(&Scores) -> Option<u8>) -> Option<f64> {
    let mut histogram = Histogram::default();
    for lead in leads {
        histogram.count(score(lead)?, lead.converted);
    }
    histogram.auc()
}
