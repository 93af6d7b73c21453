//! Measuring a rule set against leads whose outcome is known, in memory that does not grow with their number.

mod condition_text;
mod outcome;
mod report;
mod review;
mod tallies;
pub(crate) mod verdict;
mod warning;

use chrono::{DateTime, Utc};
use domain::rules::{Field, ScoringConfig};

pub(crate) use self::{
    outcome::Outcomes,
    review::{age_concerns, field_concerns, rule_warnings},
    tallies::{RuleTallies, Unreadable, score},
    warning::Concern,
};
pub use self::{
    outcome::{CountedAs, OutcomeColumn, OutcomeCount},
    report::{Band, Comparison, Conversion, Cutoff, Gain, Report, RuleStatistics},
    warning::Warning,
};
use crate::{
    Error,
    sheet::{RowReader, Sheet},
    statistics::PairedHistogram,
};

/// The `captured_at` of every lead of a sheet.
#[derive(Clone, Copy)]
pub struct AsOf {
    pub time: DateTime<Utc>,
    /// False where it is only the present.
    pub was_chosen: bool,
}

/// What to measure, and as of when.
pub struct Plan {
    pub config: ScoringConfig,
    /// Other rules, to compare with.
    pub against: Option<ScoringConfig>,
    pub outcome: OutcomeColumn,
    pub as_of: AsOf,
}

impl Plan {
    /// The names of the columns that it reads.
    pub fn columns(&self) -> Vec<&str> {
        let configs = [&self.config].into_iter().chain(&self.against);
        configs.flat_map(rule_columns).chain([self.outcome.name.as_str()]).collect()
    }
}

/// The names of the columns that the rules read.
pub fn rule_columns(config: &ScoringConfig) -> impl Iterator<Item = &str> {
    config.fields().iter().filter_map(Field::profile_path)
}

pub fn measure(sheet: &mut Sheet, plan: &Plan) -> Result<Report, Error> {
    let Plan { config, against, outcome, as_of } = plan;
    let outcome_column = sheet.require("outcome", &outcome.name)?;
    let mut reader = RowReader::new(sheet, config, as_of.time)?;
    let mut other_reader =
        against.as_ref().map(|other| RowReader::new(sheet, other, as_of.time)).transpose()?;
    let mut outcomes = Outcomes::new(outcome, config.notation());
    let (mut tallies, mut pairs) = (RuleTallies::new(config), PairedHistogram::default());
    sheet.for_each_lead("Scoring", |row| {
        let Some(converted) = outcomes.read(row.cell(outcome_column))? else { return Ok(()) };
        let own_score =
            tallies.add(config, &reader.awards(row), converted, |rule| reader.why_unreadable(row, rule));
        if let Some((other, other_reader)) = against.as_ref().zip(other_reader.as_mut()) {
            pairs.count(own_score, score(other, &other_reader.awards(row)), converted);
        }
        Ok(())
    })?;
    outcomes.require_some()?;

    let mut report = Report::new(&tallies.scores, &outcomes);
    report.add_rules(config, &tallies);
    report.warn(age_concerns(config, *as_of, reader.ages));
    let of_fields = |rule: &_| field_concerns(rule, sheet.columns(), Some(outcome_column));
    report.warnings.extend(rule_warnings(config, &tallies, of_fields));
    report.notes = [sheet.notes(), &reader.notes()].concat();
    report.notes.extend(review::unreadable_note(&report));
    if let Some(other) = against {
        report.add_comparison(other, &pairs);
        // A misspelt column would make the other rules lose for no good reason.
        for rule in other.rules() {
            let warnings = of_fields(rule).into_iter().map(|concern| concern.warn(Some(&rule.id)));
            report.warnings.extend(warnings.map(Warning::about_other_rules));
        }
    }
    Ok(report.with_verdict(None))
}

#[cfg(test)]
mod tests;
