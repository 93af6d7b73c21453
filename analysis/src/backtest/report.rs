//! What a backtest found. A figure is null where there are no leads to work it out from.

use domain::{
    rules::{Rule, ScoringConfig},
    values::ids::{ConfigVersion, ItemId},
};
use serde::Serialize;

use super::{
    Concern, OutcomeCount, Outcomes, RuleTallies, Warning, condition_text, review, tallies::RuleTally,
    verdict,
};
use crate::statistics::{Difference, Estimate, Histogram, PairedHistogram, Tally, share};

/// The shares of the leads that a team might call.
const CUTOFF_SHARES: [f64; 6] = [0.05, 0.1, 0.2, 0.3, 0.5, 0.75];
/// A rule is harmful if the AUC would rise by this much without it.
const HARM: f64 = 0.001;

#[derive(Debug, Serialize)]
pub struct Report {
    /// Null where stored scores are measured, and no rules.
    pub scoring_config_version: Option<ConfigVersion>,
    pub verdict: String,
    pub leads: u64,
    pub converted: u64,
    pub conversion_rate: Option<f64>,
    /// The area under the ROC curve: 0.5 is chance, and 1 is perfect.
    pub auc: Option<f64>,
    /// The 95% interval.
    pub auc_interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
    pub outcomes: Vec<OutcomeCount>,
    pub cutoffs: Vec<Cutoff>,
    /// From the highest scores down.
    pub bands: Vec<Band>,
    /// One for each score that a lead has, from the highest down.
    pub gains: Vec<Gain>,
    pub rules: Vec<RuleStatistics>,
    pub warnings: Vec<Warning>,
    /// How the files were read.
    pub notes: Vec<String>,
}

/// How some of the leads converted.
#[derive(Debug, Serialize)]
pub struct Conversion {
    pub converted: u64,
    pub conversion_rate: Option<f64>,
    /// That rate over the rate of all leads.
    pub lift: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Band {
    pub min_score: u8,
    pub max_score: u8,
    pub leads: u64,
    #[serde(flatten)]
    pub conversion: Conversion,
}

/// What working only the leads with at least this score costs and brings.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gain {
    pub min_score: u8,
    pub share_of_leads: f64,
    pub share_of_conversions: f64,
}

/// The gain that comes closest to a round share of the leads.
#[derive(Debug, Serialize)]
pub struct Cutoff {
    #[serde(flatten)]
    pub gain: Gain,
    pub leads: u64,
    #[serde(flatten)]
    pub conversion: Conversion,
}

#[derive(Debug, Serialize)]
pub struct RuleStatistics {
    pub rule_id: ItemId,
    /// The rule's own, or else its condition in words.
    pub description: String,
    pub points: i32,
    pub matched: u64,
    pub unreadable: u64,
    /// Of the leads it matched.
    #[serde(flatten)]
    pub conversion: Conversion,
    /// Negative where the rule helps.
    pub auc_change_without: Option<f64>,
    pub harmful: bool,
}

/// The other rule set, and by how much the first one beats it.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub scoring_config_version: ConfigVersion,
    pub auc: f64,
    #[serde(flatten)]
    pub difference: Difference,
}

impl Report {
    pub(crate) fn new(scores: &Histogram, outcomes: &Outcomes) -> Self {
        let all = scores.all();
        let gains: Vec<Gain> = (0..=100).rev().filter_map(|score| gain(scores, score)).collect();
        let mut report = Self {
            scoring_config_version: None,
            verdict: String::new(),
            leads: all.leads,
            converted: all.converted,
            conversion_rate: all.rate(),
            auc: scores.auc(),
            auc_interval: scores.estimate().map(Estimate::interval),
            against: None,
            outcomes: outcomes.counts(),
            cutoffs: cutoffs(scores, &gains),
            bands: (0..10).rev().map(|tens| band(scores, tens * 10)).collect(),
            gains,
            rules: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
        };
        report.warn(review::score_concern(scores));
        report.warn(outcomes.concerns());
        report
    }

    pub(crate) fn add_rules(&mut self, config: &ScoringConfig, tallies: &RuleTallies) {
        let statistics = |(rule, tally): (&Rule, &RuleTally)| {
            let auc_change_without = tallies.auc_change_without(tally);
            let description = rule.description.clone().filter(|it| !it.trim().is_empty());
            RuleStatistics {
                rule_id: rule.id.clone(),
                description: description.unwrap_or_else(|| condition_text::describe(&rule.condition)),
                points: rule.points,
                matched: tally.matched.leads,
                unreadable: tally.unreadable.leads,
                conversion: conversion(tally.matched, &tallies.scores),
                auc_change_without,
                harmful: auc_change_without >= Some(HARM),
            }
        };
        self.scoring_config_version = Some(config.version.clone());
        self.rules = config.rules().iter().zip(&tallies.rules).map(statistics).collect();
        self.warn(review::clamp_concerns(tallies));
    }

    pub(crate) fn add_comparison(&mut self, other: &ScoringConfig, pairs: &PairedHistogram) {
        self.against = self.auc.zip(pairs.difference()).map(|(auc, difference)| Comparison {
            scoring_config_version: other.version.clone(),
            auc: auc - difference.auc_difference,
            difference,
        });
    }

    /// Adds warnings that are about no one rule.
    pub(crate) fn warn(&mut self, concerns: impl IntoIterator<Item = Concern>) {
        self.warnings.extend(concerns.into_iter().map(|concern| concern.warn(None)));
    }

    /// Sums up the figures and warnings as they now stand. `example` replaces the one from the cut-offs.
    pub(crate) fn with_verdict(self, example: Option<String>) -> Self {
        Self { verdict: verdict::sum_up(&self, example), ..self }
    }
}

fn conversion(leads: Tally, scores: &Histogram) -> Conversion {
    Conversion { converted: leads.converted, conversion_rate: leads.rate(), lift: leads.lift(scores.all()) }
}

fn band(scores: &Histogram, min_score: u8) -> Band {
    let max_score = if min_score == 90 { 100 } else { min_score + 9 };
    let tally = scores.between(min_score, max_score);
    Band { min_score, max_score, leads: tally.leads, conversion: conversion(tally, scores) }
}

fn gain(scores: &Histogram, min_score: u8) -> Option<Gain> {
    if scores.between(min_score, min_score).leads == 0 {
        return None;
    }
    let (top, all) = (scores.between(min_score, 100), scores.all());
    Some(Gain {
        min_score,
        share_of_leads: share(top.leads, all.leads)?,
        share_of_conversions: share(top.converted, all.converted)?,
    })
}

fn cutoffs(scores: &Histogram, gains: &[Gain]) -> Vec<Cutoff> {
    let nearest = |wanted: f64| {
        let distance = |gain: &&Gain| (gain.share_of_leads - wanted).abs();
        gains
            .iter()
            .filter(|gain| gain.share_of_leads < 1.0)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let mut chosen: Vec<&Gain> = CUTOFF_SHARES.into_iter().filter_map(nearest).collect();
    chosen.dedup_by_key(|gain| gain.min_score);
    let cutoff = |&gain: &Gain| {
        let top = scores.between(gain.min_score, 100);
        Cutoff { gain, leads: top.leads, conversion: conversion(top, scores) }
    };
    chosen.into_iter().map(cutoff).collect()
}
