//! Turns past leads into suggested rules and their report, by running `history`, `learn` and `measure` in turn.

pub use chrono_tz::Tz;
use domain::{rules::ScoringConfig, values::score::Score};

use crate::{
    Error,
    history::{Choices, Export, History, Origin, Screening},
    learn::{Learner, Phrases},
    measure::{self, Report},
};

pub struct Plan {
    /// The rules to start from, which may be none, with the options by which values are read.
    pub start: ScoringConfig,
    pub choices: Choices,
    pub max_rules: usize,
}

pub struct Suggestion {
    pub config: ScoringConfig,
    pub report: Report,
}

/// Returns the config that learning starts from where there are no rules yet.
pub fn no_rules() -> ScoringConfig {
    let mut config = ScoringConfig::empty(&"suggested".parse().expect("the version is not empty"));
    config.base_score = Score::clamped(50);
    config
}

/// `on_progress` is told the share of the learning that is done.
pub fn from_export(mut export: Export, plan: &Plan, on_progress: &dyn Fn(f64)) -> Result<Suggestion, Error> {
    let mut start = plan.start.clone();
    export.settle_notation(&mut start, &plan.choices);
    let screening = export.screen(&plan.choices)?;
    learn(&export.history, &screening, &start, plan.max_rules, export.origin(), on_progress)
}

/// Learns from leads whose snapshots are as they were when the leads were new.
pub fn from_history(
    history: &History,
    origin: Origin,
    plan: &Plan,
    on_progress: &dyn Fn(f64),
) -> Result<Suggestion, Error> {
    if history.all().leads == 0 {
        return Err(Error::NothingToLearnFrom);
    }
    let screening = Screening::of_snapshots(history, &plan.choices);
    learn(history, &screening, &plan.start, plan.max_rules, origin, on_progress)
}

fn learn(
    history: &History,
    screening: &Screening,
    start: &ScoringConfig,
    max_rules: usize,
    origin: Origin,
    on_progress: &dyn Fn(f64),
) -> Result<Suggestion, Error> {
    let all = history.all();
    if all.rarer() == 0 && start.rules().is_empty() {
        return Err(Error::OneOutcome { all_converted: all.converted > 0 });
    }
    let (start, phrases) = (history.settle_dates(start), Phrases::find(history, screening));
    let learner = Learner {
        start: &start,
        max_rules,
        may_drop_rules: false,
        phrases: phrases.as_ref(),
        is_parallel: true,
        on_progress,
    };
    let learned = learner.learn(history, screening);
    let report = measure::suggestion(history, screening, &start, &learned, origin)?;
    Ok(Suggestion { config: learned.config, report })
}

#[cfg(test)]
mod tests;
