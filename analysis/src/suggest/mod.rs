//! From an export to suggested rules and their report: `history`, `learn` and `measure` in turn.

pub use chrono_tz::Tz;
use domain::rules::ScoringConfig;

use crate::{
    Error,
    history::{Choices, Export},
    learn::Learner,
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

/// `on_progress` is told the share of the learning that is done.
pub fn from_export(mut export: Export, plan: &Plan, on_progress: &dyn Fn(f64)) -> Result<Suggestion, Error> {
    let all = export.history.all();
    if all.rarer() == 0 && plan.start.rules().is_empty() {
        return Err(Error::OneOutcome { all_converted: all.converted > 0 });
    }
    let mut start = plan.start.clone();
    export.settle_notation(&mut start, &plan.choices);
    let (history, screening) = (&export.history, export.screen(&plan.choices)?);
    let start = history.settle_dates(&start);
    let learner = Learner { start: &start, max_rules: plan.max_rules, propose: &|_| Vec::new(), on_progress };
    let learned = learner.learn(history, &screening);
    let report = measure::suggestion(history, &screening, &start, &learned, export.origin())?;
    Ok(Suggestion { config: learned.config, report })
}

#[cfg(test)]
mod tests;
