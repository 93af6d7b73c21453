//! What a report says, before it is given a form.

use super::tables::{self, Table};
use crate::{
    backtest::Report,
    runs::RunsReport,
    suggest::{LeftOut, Suggestion},
    wording,
};

const AUC_LEGEND: &str =
    "AUC is the chance that a converted lead outscores one that was not: 0.5 is a coin toss, 1 is perfect.";
const CROSS_VALIDATION_LEGEND: &str = "The AUC and the verdict are from leads held out of the learning. The tables are of all leads, and so optimistic.";

/// What was measured.
pub struct Subject {
    pub title: String,
    /// Labels and values: the file, the outcome, the as-of date.
    pub facts: Vec<(&'static str, String)>,
}

pub struct Document<'a> {
    pub(super) subject: Subject,
    pub(super) report: &'a Report,
    pub(super) legends: Vec<&'static str>,
    pub(super) tables: Vec<Table>,
    pub(super) left_out: &'a [LeftOut],
}

impl<'a> Document<'a> {
    pub fn of_backtest(subject: Subject, report: &'a Report) -> Self {
        let all =
            [tables::cutoffs(report), tables::bands(report), tables::rules(report), tables::outcomes(report)];
        let tables = all.into_iter().filter(|table| !table.rows.is_empty()).collect();
        Self { subject, report, legends: vec![AUC_LEGEND], tables, left_out: &[] }
    }

    pub fn of_runs(subject: Subject, runs: &'a RunsReport) -> Self {
        let mut document = Self::of_backtest(subject, &runs.report);
        document.tables.insert(0, tables::auc_by_score(&runs.blend));
        document
    }

    pub fn of_suggestion(mut subject: Subject, suggestion: &'a Suggestion) -> Self {
        subject.facts.push(("Base score", suggestion.base_score.to_string()));
        let mut document = Self::of_backtest(subject, &suggestion.report);
        document.legends.push(CROSS_VALIDATION_LEGEND);
        Self { left_out: &suggestion.left_out, ..document }
    }

    pub fn notes(&self) -> &[String] {
        &self.report.notes
    }

    pub(super) fn auc(&self) -> String {
        tables::auc(self.report.auc)
    }

    pub(super) fn interval(&self) -> Option<String> {
        self.report.auc_interval.map(|[low, high]| format!("95% interval {low:.3} to {high:.3}"))
    }

    /// The leads, those that converted, and their rate.
    pub(super) fn counts(&self) -> [String; 3] {
        let Report { leads, converted, conversion_rate, .. } = *self.report;
        [wording::count(leads), wording::count(converted), wording::percent(conversion_rate)]
    }
}
