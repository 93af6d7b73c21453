//! Counting what each rule does, lead by lead.

use domain::rules::{Award, RuleOutcome, ScoringConfig, Total, UnreadableValue};

use crate::statistics::{Histogram, Tally};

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
    pub fn count(&mut self, explain: impl FnOnce() -> Option<UnreadableValue>) {
        self.leads += 1;
        if self.first.as_ref().is_none_or(|first| first.value.is_empty()) {
            self.first = explain();
        }
    }
}

impl RuleTallies {
    pub fn new(config: &ScoringConfig) -> Self {
        let rules = config.rules().iter().map(|_| RuleTally::default()).collect();
        Self { scores: Histogram::default(), rules, clamped: [0, 0] }
    }

    /// Returns the lead's score. `why_unreadable` is asked about a rule by its position.
    pub fn add(
        &mut self,
        config: &ScoringConfig,
        awards: &[Award],
        converted: bool,
        mut why_unreadable: impl FnMut(usize) -> Option<UnreadableValue>,
    ) -> u8 {
        let total = Total::new(config, awards.iter().map(|award| award.points));
        self.scores.count(total.score().get(), converted);
        self.clamped[0] += u64::from(total.points() < 0);
        self.clamped[1] += u64::from(total.points() > 100);
        for (position, (rule, award)) in config.rules().iter().zip(awards).enumerate() {
            let tally = &mut self.rules[position];
            tally.scores_without.count(total.score_without(rule, award.points).get(), converted);
            match award.outcome {
                RuleOutcome::Matched => tally.matched.count(converted),
                RuleOutcome::NotMatched => {}
                RuleOutcome::Unreadable => tally.unreadable.count(|| why_unreadable(position)),
            }
        }
        total.score().get()
    }

    /// Takes the leads as a sample, and scales the counts back to `all`.
    pub fn scale(&mut self, all: Tally) {
        let sample = self.scores.all();
        let scale = |leads: u64| leads * all.leads / sample.leads.max(1);
        self.scores = self.scores.scale(all);
        self.clamped = self.clamped.map(scale);
        for rule in &mut self.rules {
            rule.matched = rule.matched.scale(sample, all);
            rule.unreadable.leads = scale(rule.unreadable.leads);
            rule.scores_without = rule.scores_without.scale(all);
        }
    }

    /// It is negative where the rule at this position helps.
    pub fn auc_change_without(&self, rule: usize) -> Option<f64> {
        Some(self.rules[rule].scores_without.auc()? - self.scores.auc()?)
    }
}
