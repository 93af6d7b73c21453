//! Measuring a rule set against leads whose outcome is known, in memory that does not grow with their number.

pub mod export;
mod outcome;
mod report;
mod review;
mod tally;
mod warning;

use chrono::{DateTime, Utc};
use domain::{
    lead::Snapshot,
    rules::{Award, Field, Lead, Rule, RuleOutcome, ScoringConfig, Total},
    values::{
        json::{Json, Object},
        text,
    },
};

use self::{
    outcome::excerpt,
    tally::{Histogram, Tally},
};
pub use self::{
    outcome::{OutcomeColumn, UnreadableOutcome},
    report::{Band, Conversion, Gain, Report, RuleStatistics},
    warning::Warning,
};
use crate::sheet::{AmbiguousColumn, Columns};

/// What to measure, and as of when.
pub struct Plan {
    pub config: ScoringConfig,
    pub outcome: OutcomeColumn,
    /// The `captured_at` of every lead.
    pub as_of: DateTime<Utc>,
    /// False where `as_of` is only the present.
    pub as_of_was_chosen: bool,
}

impl Plan {
    /// The names of the columns that the rules read.
    pub fn rule_columns(&self) -> impl Iterator<Item = &str> {
        self.config.fields().iter().filter_map(Field::profile_path)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadHeader {
    #[error(transparent)]
    Ambiguous(#[from] AmbiguousColumn),
    #[error("there is no outcome column \"{name}\". {advice}")]
    NoOutcome { name: String, advice: String },
}

pub struct Backtest<'a> {
    plan: &'a Plan,
    columns: &'a Columns,
    outcome_column: usize,
    /// Reused for every row. Its profile holds only the cells that a rule reads, under the rule's own spelling.
    snapshot: Snapshot,
    /// The column of each member of that profile, in the same order.
    sources: Vec<(&'a str, usize)>,
    scores: Histogram,
    rules: Vec<RuleTally>,
    blank_outcomes: u64,
    /// The values named as positive that no lead has had so far.
    unseen_positives: Vec<String>,
}

#[derive(Clone, Default)]
struct RuleTally {
    matched: Tally,
    unreadable: u64,
    /// The first cell that the rule could not read.
    unreadable_example: Option<String>,
    /// The scores of all leads if the rule were deleted.
    scores_without: Histogram,
}

impl<'a> Backtest<'a> {
    pub fn new(plan: &'a Plan, columns: &'a Columns) -> Result<Self, BadHeader> {
        let name = &plan.outcome.name;
        let outcome_column = columns.position(name)?.ok_or_else(|| BadHeader::NoOutcome {
            name: name.clone(),
            advice: columns.nearest(name).map_or("The file has no header.".into(), |it| it.to_string()),
        })?;
        let mut sources = Vec::new();
        for path in plan.rule_columns() {
            sources.extend(columns.position(path)?.map(|column| (path, column)));
        }
        sources.sort_unstable();
        let members = sources.iter().map(|&(path, _)| (path.into(), Json::Null)).collect();
        let lead_profile = Object::new(members).expect("a config lists each field once");
        Ok(Self {
            plan,
            columns,
            outcome_column,
            snapshot: Snapshot { captured_at: plan.as_of, lead_profile, conversations: Vec::new() },
            sources,
            scores: Histogram::default(),
            rules: vec![RuleTally::default(); plan.config.rules().len()],
            blank_outcomes: 0,
            unseen_positives: plan.outcome.positive_values().to_vec(),
        })
    }

    /// Scores the lead whose cell in each column `cell` gives.
    pub fn add<'r>(&mut self, cell: impl Fn(usize) -> &'r str) -> Result<(), UnreadableOutcome> {
        let converted = self.plan.outcome.read(cell(self.outcome_column))?;
        self.blank_outcomes += u64::from(text::is_blank(cell(self.outcome_column)));
        self.unseen_positives.retain(|value| !converted || *value != text::fold(cell(self.outcome_column)));
        for (value, &(_, column)) in self.snapshot.lead_profile.values_mut().zip(&self.sources) {
            *value = Json::Text(cell(column).into());
        }

        let config = &self.plan.config;
        Lead::inspect(&self.snapshot, config, |lead| {
            let awards: Vec<Award> = config.rules().iter().map(|rule| lead.award(rule)).collect();
            let total = Total::new(config, awards.iter().map(|award| award.points));
            self.scores.count(total.score(), converted);
            for ((rule, award), tally) in config.rules().iter().zip(awards).zip(&mut self.rules) {
                tally.scores_without.count(total.score_without(rule, award.points), converted);
                match award.outcome {
                    RuleOutcome::Matched => tally.matched.count(converted),
                    RuleOutcome::NotMatched => {}
                    RuleOutcome::Unreadable => {
                        tally.unreadable += 1;
                        if tally.unreadable_example.is_none() {
                            tally.unreadable_example =
                                unreadable_cell(rule, lead, &self.snapshot).map(excerpt);
                        }
                    }
                }
            }
        });
        Ok(())
    }
}

/// The cell that makes `rule` unreadable for this lead.
fn unreadable_cell<'s>(rule: &Rule, lead: &Lead, snapshot: &'s Snapshot) -> Option<&'s str> {
    let unreadable = rule.condition.comparisons().find(|it| lead.compare(it) == RuleOutcome::Unreadable);
    let field = unreadable.map(|it| &it.field).or(rule.decay.as_ref().map(|decay| &decay.field))?;
    match snapshot.lead_profile.get(field.profile_path()?)? {
        Json::Text(cell) => Some(cell),
        _ => None,
    }
}

#[cfg(test)]
mod tests;
