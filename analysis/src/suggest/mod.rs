//! From a sheet of leads with known outcomes to a `scoring_config`.
//!
//! A sample of the sheet is split into columns. Each column is either left out, with a reason, or turned into bins.
//! The learner picks rules over those bins, and they are written as ordinary conditions. Values are read with the
//! rule engine's own functions throughout, so a rule matches exactly the leads that it was fitted to.

mod bins;
mod column;
mod conditions;
mod config;
mod cuts;
mod fixed_dates;
mod leaks;
mod notation;
mod sample;
mod screening;

pub use chrono_tz::Tz;
use domain::{rules::ScoringConfig, values::notation::Notation};
use serde::Serialize;

use self::{bins::Binned, column::Column, sample::LeadSample, screening::Reason};
use crate::{
    Error,
    backtest::{self, AsOf, Concern, OutcomeColumn, Plan, Report, verdict::EXAMPLE_SHARE},
    learn::{self, Dataset, Learned},
    progress,
    sheet::Sheet,
    statistics::Estimate,
    wording,
};

/// A column that ranks leads this well by itself deserves a second look.
const STRONG_AUC: f64 = 0.8;
/// Learning from fewer values is done before a progress bar could be read.
const LONG_LEARNING_VALUES: usize = 200_000;

pub struct SuggestPlan {
    pub outcome: OutcomeColumn,
    pub as_of: AsOf,
    /// Columns not to learn from.
    pub ignore: Vec<String>,
    /// Columns to learn from, although they would be left out.
    pub keep: Vec<String>,
    pub max_rules: usize,
    /// The locale and the time zone that the user gave.
    pub notation: Notation,
}

#[derive(Serialize)]
pub struct Suggestion {
    /// The `scoring_config`, as JSON text.
    #[serde(skip)]
    pub config: String,
    /// Its `auc` and `auc_interval` come from cross-validation. The rest is a backtest of the rules on the sheet.
    #[serde(flatten)]
    pub report: Report,
    /// On the leads that the rules were fitted to, which flatters them.
    pub training_auc: Option<f64>,
    pub base_score: i32,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub column: String,
    pub reason: String,
}

pub fn suggest(sheet: &mut Sheet, plan: &SuggestPlan) -> Result<Suggestion, Error> {
    let outcome_column = sheet.require("outcome", &plan.outcome.name)?;
    let choices = user_choices(sheet, plan)?;
    let sample = LeadSample::read(sheet, &plan.outcome, outcome_column, plan.notation)?;
    let candidates: Vec<usize> =
        (0..sheet.columns().width()).filter(|&column| column != outcome_column).collect();
    let (notation, notation_note) = notation::choose(&sample, &candidates, plan.notation);

    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    let progress = progress::bar(
        "Reading columns",
        candidates.len() as u64,
        sample.rows.len() * candidates.len() >= LONG_LEARNING_VALUES,
    );
    for position in progress.wrap_iter(candidates.into_iter()) {
        let column = Column::new(sheet.columns().name(position), position, &sample);
        let is_reachable = matches!(sheet.find(column.name), Ok(Some(found)) if found == position);
        let binned = match choices[position] {
            Some(Choice::Ignore) => Err(Reason::Ignored),
            _ if column.name.is_empty() && column.filled() == 0 => continue,
            _ if column.name.is_empty() || !is_reachable => Err(Reason::NoNameOfItsOwn),
            Some(Choice::Keep) => bins::bin(&column, notation, plan.as_of.time),
            None => screening::screen(&column, notation, plan.as_of.time, &sample),
        };
        match binned {
            Ok(binned) => kept.extend(binned),
            Err(reason) => {
                let column = if column.name.is_empty() {
                    format!("column {}", position + 1)
                } else {
                    column.name.to_owned()
                };
                left_out.push(LeftOut { column, reason: reason.to_string() });
            }
        }
    }
    // The order of a file's columns must not change the rules.
    kept.sort_by_cached_key(|binned| wording::bare_words(&binned.meaning.column));
    let strong: Vec<Concern> = kept.iter().filter_map(|binned| strong_column(binned, &sample)).collect();
    let sample_note = sample.note();
    let (features, meanings): (Vec<_>, Vec<_>) = kept.into_iter().map(|it| (it.feature, it.meaning)).unzip();
    let learned = fit(&Dataset { features, converted: sample.into_outcomes() }, plan.max_rules);

    let config = config::write(&learned.scorecard, &meanings, notation);
    let mut report = backtest_of(sheet, &config, plan)?;
    let training_auc = report.auc;
    report.auc = learned.estimate.map(|estimate| estimate.auc).or(report.auc);
    report.auc_interval = learned.estimate.map(Estimate::interval).or(report.auc_interval);
    report.notes.extend(notation_note.into_iter().chain(sample_note));
    report.warn(strong);
    let mut report = report.with_verdict(Some(held_out_example(&learned)));
    if learned.scorecard.rules.is_empty() {
        report.verdict = no_signal(&report, meanings.is_empty(), &learned);
    }
    Ok(Suggestion { config, report, training_auc, base_score: learned.scorecard.base_score, left_out })
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Ignore,
    Keep,
}

/// What the user said about each column.
fn user_choices(sheet: &Sheet, plan: &SuggestPlan) -> Result<Vec<Option<Choice>>, Error> {
    let mut choices = vec![None; sheet.columns().width()];
    for (option, names, choice) in
        [("--ignore", &plan.ignore, Choice::Ignore), ("--keep", &plan.keep, Choice::Keep)]
    {
        for name in names {
            if choices[sheet.require(option, name)?].replace(choice).is_some_and(|earlier| earlier != choice)
            {
                return Err(Error::IgnoredAndKept(name.clone()));
            }
        }
    }
    Ok(choices)
}

fn strong_column(binned: &Binned, sample: &LeadSample) -> Option<Concern> {
    let auc = leaks::auc_alone(&binned.feature, sample).filter(|&auc| auc >= STRONG_AUC)?;
    Some(Concern::StrongColumn { name: binned.meaning.column.clone(), auc })
}

fn fit(data: &Dataset, max_rules: usize) -> Learned {
    let progress =
        progress::bar("Learning", learn::STEPS, data.leads() * data.features.len() >= LONG_LEARNING_VALUES);
    learn::learn(data, max_rules, &|| progress.inc(1))
}

fn backtest_of(sheet: &mut Sheet, config: &str, plan: &SuggestPlan) -> Result<Report, Error> {
    let config = ScoringConfig::parse(config.as_bytes())
        .map_err(|faults| Error::InvalidSuggestion(wording::list_faults(&faults)))?;
    backtest::measure(
        sheet,
        &Plan { config, against: None, outcome: plan.outcome.clone(), as_of: plan.as_of },
    )
}

fn held_out_example(learned: &Learned) -> String {
    let reach = learned.held_out.iter().map(|fold| fold.reach(EXAMPLE_SHARE)).sum::<f64>()
        / learned.held_out.len() as f64;
    format!(
        "On new leads, expect the top {:.0}% to hold about {:.0}% of the buyers.",
        100.0 * EXAMPLE_SHARE,
        100.0 * reach
    )
}

fn no_signal(report: &Report, has_no_columns: bool, learned: &Learned) -> String {
    let cause = match learned.estimate {
        Some(_) => "no column tells converted leads from lost ones better than chance".into(),
        None if has_no_columns => "every column was left out".into(),
        None => format!(
            "it takes at least {} converted leads and as many lost ones to look for any, and there are {} and {}",
            learn::MIN_LEADS_PER_OUTCOME,
            report.converted,
            report.leads - report.converted
        ),
    };
    format!("No signal was found, so no rules are suggested: {cause}.")
}

#[cfg(test)]
mod tests;
