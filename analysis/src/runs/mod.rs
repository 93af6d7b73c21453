//! What live scores were worth: runs from `export-runs`, joined to the outcomes in a CRM's export.

mod blend;
mod choice;
mod leads;
mod lines;

use std::{collections::BTreeMap, fs::File};

use domain::{
    rules::{Lead, ScoringConfig},
    values::score::Score,
};
use serde::Serialize;

pub use self::blend::{AucByScore, BlendReport};
use self::{blend::Scores, choice::Choices, leads::KnownLeads};
use crate::{
    Error,
    backtest::{self, OutcomeColumn, Outcomes, Report, RuleTallies, rule_warnings},
    sheet::Sheet,
    statistics::{Histogram, PairedHistogram},
};

pub struct RunsPlan {
    /// The column that holds each lead's `subject_ref`.
    pub id: String,
    pub outcome: OutcomeColumn,
    /// The column that says when the outcome was reached.
    pub outcome_date: Option<String>,
    /// Rules that score the stored snapshots anew.
    pub config: Option<ScoringConfig>,
    /// Other rules, to compare those with.
    pub against: Option<ScoringConfig>,
}

#[derive(Serialize)]
pub struct RunsReport {
    /// Of the final score, or of the rule score where the snapshots are scored anew.
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub blend: BlendReport,
}

/// The first of its two steps reads the sheet, and the second the runs, so that a caller can name the file at fault.
pub struct Join<'a> {
    plan: &'a RunsPlan,
    leads: KnownLeads,
    outcomes: Outcomes<'a>,
}

impl RunsPlan {
    /// The names of the columns that it reads.
    pub fn columns(&self) -> Vec<&str> {
        [&self.id, &self.outcome.name].into_iter().chain(&self.outcome_date).map(String::as_str).collect()
    }
}

impl<'a> Join<'a> {
    pub fn new(sheet: &mut Sheet, plan: &'a RunsPlan) -> Result<Self, Error> {
        let notation = plan.config.as_ref().map(ScoringConfig::notation).unwrap_or_default();
        let mut outcomes = Outcomes::new(&plan.outcome, notation);
        let leads = KnownLeads::read(sheet, plan, &mut outcomes, notation)?;
        Ok(Self { plan, leads, outcomes })
    }

    pub fn measure(self, runs: &File) -> Result<RunsReport, Error> {
        let Choices { mut runs_by_line, notes } =
            Choices::read(runs, &self.leads, self.plan.outcome_date.is_some())?;
        let mut report = match &self.plan.config {
            Some(config) => self.score_anew(runs, config, &mut runs_by_line)?,
            None => {
                let mut scores = Histogram::default();
                runs_by_line.values().for_each(|run| scores.count(run.final_score.get(), run.converted));
                Report::new(&scores, &self.outcomes)
            }
        };
        report.notes = [self.leads.notes, notes].concat();
        let blend = BlendReport::new(&runs_by_line.into_values().collect::<Vec<_>>());
        let mut report = report.with_verdict(None);
        report.verdict = format!("{} {}", report.verdict, blend.verdict());
        Ok(RunsReport { report, blend })
    }

    /// Replaces the rule score of each chosen run, and blends it with the stored AI score by the new weights.
    fn score_anew(
        &self,
        runs: &File,
        config: &ScoringConfig,
        chosen: &mut BTreeMap<u64, Scores>,
    ) -> Result<Report, Error> {
        let (mut tallies, mut pairs) = (RuleTallies::new(config), PairedHistogram::default());
        lines::for_each(runs, "Scoring", |line, text| {
            let Some(scores) = chosen.get_mut(&line) else { return Ok(()) };
            let snapshot = lines::parse_request(text)?.snapshot;
            let own_score = Lead::inspect(&snapshot, config, |lead| {
                tallies.add(config, &lead.awards(), scores.converted, |rule| {
                    lead.why_unreadable(&config.rules()[rule])
                })
            });
            if let Some(other) = &self.plan.against {
                pairs.count(
                    own_score,
                    Lead::inspect(&snapshot, other, |lead| backtest::score(other, &lead.awards())),
                    scores.converted,
                );
            }
            scores.rule_score = Score::clamped(own_score.into());
            scores.final_score =
                scores.ai_score.map_or(scores.rule_score, |ai| config.weights.blend(scores.rule_score, ai));
            Ok(())
        })?;
        let mut report = Report::new(&tallies.scores, &self.outcomes);
        report.add_rules(config, &tallies);
        report.warnings.extend(rule_warnings(config, &tallies, |_| Vec::new()));
        if let Some(other) = &self.plan.against {
            report.add_comparison(other, &pairs);
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests;
