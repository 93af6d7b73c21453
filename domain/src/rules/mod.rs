//! The rule engine. Runs, previews and backtests all score through it.

mod advice;
mod blank_values;
mod condition;
mod config;
mod contents;
mod element;
mod field;
mod field_values;
mod lead;
mod lookup;
mod matched_message;
pub mod mentions;
mod pattern;
mod reading;
mod refresh;
mod result;
mod rule;
mod set_aside;
mod total;
mod unreadable;
mod value;
mod weights;

use chrono::{DateTime, Utc};

pub(crate) use self::config::Rules;
pub use self::{
    advice::{Advice, Setting},
    blank_values::BlankValues,
    condition::{Comparison, Condition, Operator, Test},
    config::{Group, ScoringConfig},
    field::{Activity, Field},
    lead::{Award, Lead},
    pattern::{Pattern, TextOptions},
    result::{GroupResult, RuleOutcome, RuleResult},
    rule::{Decay, Rule},
    total::Total,
    unreadable::UnreadableValue,
    weights::Weights,
};
use crate::{lead::Snapshot, values::score::Score};

/// A lead's rule score, with what each rule and group contributed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleReport {
    pub rule_score: Score,
    pub breakdown: Vec<RuleResult>,
    pub groups: Vec<GroupResult>,
    /// The moment at which time alone will first have moved the score by five points.
    pub refresh_at: Option<DateTime<Utc>>,
}

pub fn evaluate(snapshot: &Snapshot, config: &ScoringConfig) -> RuleReport {
    Lead::inspect(snapshot, config, |lead| {
        let breakdown = lead.breakdown();
        let total = Total::new(config, breakdown.iter().map(|rule| rule.points));
        let (rule_score, groups) = (total.score(), total.groups());
        RuleReport { refresh_at: lead.refresh_at(&breakdown, rule_score), rule_score, groups, breakdown }
    })
}

#[cfg(test)]
mod tests;
