//! Counting what each rule does, lead by lead.

use domain::{
    lead::Snapshot,
    rules::{Award, Lead, Rule, RuleOutcome, ScoringConfig, Total, UnreadableValue},
    values::json::Json,
};

use crate::{
    statistics::{Histogram, Tally},
    wording::excerpt,
};

pub struct RuleTallies {
    pub scores: Histogram,
    pub rules: Vec<RuleTally>,
    /// The leads whose points come to less than 0, and to more than 100.
    pub clamped: [u64; 2],
}

#[derive(Default)]
pub struct RuleTally {
    pub matched: Tally,
    pub unreadable: Unreadable,
    /// The scores of all leads if the rule were deleted.
    scores_without: Histogram,
}

/// The leads whose value a rule could not read.
#[derive(Default)]
pub struct Unreadable {
    pub leads: u64,
    pub first: Option<UnreadableValue>,
}

impl Unreadable {
    pub fn count(&mut self, lead: &Lead, rule: &Rule, snapshot: &Snapshot) {
        self.leads += 1;
        if self.first.as_ref().is_none_or(|first| first.value.is_empty()) {
            self.first = lead.why_unreadable(rule).map(|mut unreadable| {
                // The engine quotes the value without invisible characters, but the reader will look for the cell.
                let key =
                    unreadable.field.strip_prefix("lead_profile.").filter(|_| !unreadable.value.is_empty());
                if let Some(Json::Text(cell)) = key.and_then(|key| snapshot.lead_profile.get(key)) {
                    unreadable.value = excerpt(cell);
                }
                unreadable
            });
        }
    }
}

impl RuleTallies {
    pub fn new(config: &ScoringConfig) -> Self {
        let rules = config.rules().iter().map(|_| RuleTally::default()).collect();
        Self { scores: Histogram::default(), rules, clamped: [0, 0] }
    }

    /// Returns the lead's score.
    pub fn add(&mut self, lead: &Lead, config: &ScoringConfig, snapshot: &Snapshot, converted: bool) -> u8 {
        let awards: Vec<Award> = config.rules().iter().map(|rule| lead.award(rule)).collect();
        let total = Total::new(config, awards.iter().map(|award| award.points));
        self.scores.count(total.score().get(), converted);
        self.clamped[0] += u64::from(total.points() < 0);
        self.clamped[1] += u64::from(total.points() > 100);
        for ((rule, award), tally) in config.rules().iter().zip(awards).zip(&mut self.rules) {
            tally.scores_without.count(total.score_without(rule, award.points).get(), converted);
            match award.outcome {
                RuleOutcome::Matched => tally.matched.count(converted),
                RuleOutcome::NotMatched => {}
                RuleOutcome::Unreadable => tally.unreadable.count(lead, rule, snapshot),
            }
        }
        total.score().get()
    }

    /// Negative where the rule helps.
    pub fn auc_change_without(&self, rule: &RuleTally) -> Option<f64> {
        Some(rule.scores_without.auc()? - self.scores.auc()?)
    }
}

pub fn score(lead: &Lead, config: &ScoringConfig) -> u8 {
    Total::new(config, config.rules().iter().map(|rule| lead.award(rule).points)).score().get()
}
