//! Leads and rules become figures. A [`Report`] holds only facts, and `view` puts them into words.

mod blend;
mod ranking;
mod report;
mod review;
mod rule_set;
mod suggestion;
mod tallies;
mod warning;

use domain::rules::{Field, Rule, ScoringConfig};

use self::rule_set::{Measured, Review};
pub use self::{
    blend::{AucByScore, BlendReport, Scores},
    ranking::{Band, Conversion, Cutoff, Gain, Ranking, Trust},
    report::{Parts, Report},
    rule_set::{Comparison, RuleStatistics},
    suggestion::{Learning, MovedRule, suggestion},
    warning::{Concern, Rates, Warning},
};
pub(crate) use self::{
    review::{age_concerns, field_concerns},
    tallies::Unreadable,
};
use crate::{
    Error,
    history::{Export, Origin, Runs, Scorable},
    statistics::Histogram,
};

/// The names of the columns that the rules read.
pub fn rule_columns(config: &ScoringConfig) -> impl Iterator<Item = &str> {
    config.fields().iter().filter_map(Field::profile_path)
}

/// Measures `config` on every decided lead of an export, and compares it with `against`.
pub fn export(
    export: &mut Export,
    config: &ScoringConfig,
    against: Option<&ScoringConfig>,
) -> Result<Report, Error> {
    let concerns = |config: &ScoringConfig| -> Vec<Review> {
        let of_rule = |rule: &Rule| {
            let of_fields = field_concerns(rule, export.columns(), Some(export.outcome_column()));
            let concerns = if of_fields.is_empty() {
                review::hindsight_concerns(rule, &export.history)
            } else {
                of_fields
            };
            Review { concerns, is_screened: false }
        };
        config.rules().iter().map(of_rule).collect()
    };
    let (own, other) = (concerns(config), against.map(|other| (other, concerns(other))));
    let mut measured = Measured::new(export, (config, own), other, None)?;
    let unseen = export.unseen_outcomes().into_iter().map(Concern::unseen);
    let of_file = unseen.chain(age_concerns(config, export.as_of, export.ages));
    measured.warnings.splice(0..0, of_file.map(|concern| concern.warn(None)));
    Ok(measured.into_report(config, export.origin()))
}

/// Measures `config` on any leads whose snapshots are as they were when the leads were new.
pub fn rules(
    leads: &mut dyn Scorable,
    config: &ScoringConfig,
    against: Option<&ScoringConfig>,
    origin: Origin,
) -> Result<Report, Error> {
    let none = |config: &ScoringConfig| config.rules().iter().map(|_| Review::default()).collect();
    let measured = Measured::new(leads, (config, none(config)), against.map(|it| (it, none(it))), None)?;
    Ok(measured.into_report(config, origin))
}

/// Measures the final scores that the runs got.
pub fn stored_scores(runs: &Runs) -> Report {
    let scores: Vec<Scores> =
        runs.chosen().iter().map(|run| Scores::new(run.scores, run.converted)).collect();
    let mut histogram = Histogram::default();
    scores.iter().for_each(|it| histogram.count(it.final_score.get(), it.converted));
    let parts = Parts { blend: Some(BlendReport::new(&scores)), ..Parts::default() };
    Report::new(Ranking::new(&histogram, histogram.estimate()), runs.origin.clone(), parts)
}

#[cfg(test)]
mod tests;
