//! The rules that learning starts from. Without any, it starts from every lead being alike.

use std::sync::Arc;

use domain::rules::{Lead, Rule, ScoringConfig, Total};

use super::{
    boost::probability,
    data::{Feature, Shape},
    prior::Belief,
};
use crate::history::{History, Screening};

/// The prior of what one standard deviation of the starting score is worth, in log-odds.
const SLOPE_MEAN: f64 = 0.8;
const SLOPE_SD: f64 = 0.5;
/// Rules that point the wrong way are mended one by one, and not by turning the scale over.
const MIN_SLOPE: f64 = 0.15;
const NEWTON_STEPS: usize = 20;
/// A rare rule weighs as if one lead in ten matched it, so that a veto such as "do not call" is not dropped.
const MIN_SPREAD: f64 = 0.3;

pub struct Start<'a> {
    pub config: &'a ScoringConfig,
    /// The positions of the rules that tell these leads apart, each with the percentage of its points that each lead
    /// gets. The leads say nothing about the other rules.
    tested: Vec<(usize, Arc<[u8]>)>,
    /// The percentage that every lead gets of each rule that is not tested.
    constants: Vec<u8>,
    /// Each lead's score before it is clamped.
    pub totals: Vec<f64>,
}

/// The starting score as log-odds.
pub struct Offset {
    /// The log-odds that a point is worth, or `None` where every lead has the same score.
    pub slope: Option<f64>,
    pub log_odds: Vec<f64>,
}

impl<'a> Start<'a> {
    /// A rule that reads hindsight awards nothing here, since the leads cannot show what it does for a new one.
    pub fn new(config: &'a ScoringConfig, history: &History, screening: &Screening) -> Self {
        let in_percent = config.rules().iter().map(|rule| Rule { points: 100, ..rule.clone() });
        let in_percent = config.with_rules(in_percent.collect());
        let is_usable: Vec<bool> =
            config.rules().iter().map(|rule| !rule.fields().any(|it| screening.hides(it))).collect();
        let mut percentages = vec![Vec::new(); is_usable.len()];
        for lead in history.decided() {
            let awards = Lead::inspect(&lead.snapshot, &in_percent, |lead| lead.awards());
            for ((of_rule, award), &is_usable) in percentages.iter_mut().zip(awards).zip(&is_usable) {
                of_rule.push(if is_usable { award.points as u8 } else { 0 });
            }
        }
        let constants = percentages.iter().map(|it| it.first().copied().unwrap_or_default()).collect();
        let varied =
            percentages.into_iter().enumerate().filter(|(_, all)| all.iter().any(|&it| it != all[0]));
        let tested = varied.map(|(position, all)| (position, all.into())).collect();
        let mut start = Self { config, tested, constants, totals: Vec::new() };
        let points = start.points();
        let base_score = i32::from(config.base_score.get());
        start.totals = (0..history.decided().len())
            .map(|lead| (base_score + start.awarded(&points, lead)).into())
            .collect();
        start
    }

    /// Returns the config with only the `count` rules that move these leads' scores most, in their old order.
    pub fn weightiest(&self, count: usize) -> ScoringConfig {
        let rules = self.config.rules();
        let mut spreads = vec![MIN_SPREAD; rules.len()];
        for (position, percentages) in &self.tested {
            let shares: Vec<f64> = percentages.iter().map(|&it| f64::from(it) / 100.0).collect();
            let mean = shares.iter().sum::<f64>() / shares.len() as f64;
            let variance = shares.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / shares.len() as f64;
            spreads[*position] = variance.sqrt().max(MIN_SPREAD);
        }
        let weight = |&position: &usize| f64::from(rules[position].points.abs()) * spreads[position];
        let mut kept: Vec<usize> = (0..rules.len()).collect();
        kept.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        kept.truncate(count);
        kept.sort_unstable();
        self.config.with_rules(kept.into_iter().map(|position| rules[position].clone()).collect())
    }

    pub fn points(&self) -> Vec<i32> {
        self.config.rules().iter().map(|rule| rule.points).collect()
    }

    /// The position of the rule behind each of [`features`](Self::features).
    pub fn rule_of(&self, feature: usize) -> usize {
        self.tested[feature].0
    }

    pub fn has_untested_rules(&self) -> bool {
        self.tested.len() < self.constants.len()
    }

    /// These come first in a dataset.
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        self.tested.iter().map(|(_, bins)| Feature { bins: bins.clone(), width: 101, shape: Shape::Strength })
    }

    pub fn belief(&self) -> Belief {
        if self.tested.is_empty() { Belief::FROM_NOTHING } else { Belief::BESIDE_RULES }
    }

    /// What the rules would add to the lead's score if they had these `points`.
    pub fn awarded(&self, points: &[i32], lead: usize) -> i32 {
        let mut tested = self.tested.iter().peekable();
        let awards =
            points.iter().zip(&self.constants).enumerate().map(|(position, (&points, &constant))| {
                let percentage = tested.next_if(|it| it.0 == position).map_or(constant, |it| it.1[lead]);
                (f64::from(points) * f64::from(percentage) / 100.0).round() as i32
            });
        Total::new(self.config, awards).points() - i32::from(self.config.base_score.get())
    }

    /// Fits an intercept and a slope to the `training` leads.
    pub fn offset(&self, converted: &[bool], training: &[usize]) -> Offset {
        let mean_of = |value: &dyn Fn(usize) -> f64| {
            training.iter().map(|&lead| value(lead)).sum::<f64>() / training.len() as f64
        };
        let mean = mean_of(&|lead| self.totals[lead]);
        let sd = Some(mean_of(&|lead| (self.totals[lead] - mean).powi(2)).sqrt()).filter(|&sd| sd > 1e-6);
        let standard: Vec<f64> = self.totals.iter().map(|it| sd.map_or(0.0, |sd| (it - mean) / sd)).collect();
        let (mut intercept, mut slope) = (0.0, SLOPE_MEAN);
        for _ in 0..NEWTON_STEPS {
            let (mut residual, mut weight) = (0.0, f64::EPSILON);
            let (mut along, mut curvature) = ((SLOPE_MEAN - slope) / SLOPE_SD.powi(2), SLOPE_SD.powi(-2));
            for &lead in training {
                let chance = probability(intercept + slope * standard[lead]);
                let (error, doubt) = (f64::from(converted[lead]) - chance, chance * (1.0 - chance));
                (residual, weight) = (residual + error, weight + doubt);
                along += error * standard[lead];
                curvature += doubt * standard[lead].powi(2);
            }
            intercept += (residual / weight).clamp(-1.0, 1.0);
            slope = (slope + (along / curvature).clamp(-0.5, 0.5)).max(MIN_SLOPE);
        }
        let log_odds = standard.iter().map(|it| intercept + slope * it).collect();
        Offset { slope: sd.map(|sd| slope / sd), log_odds }
    }
}
