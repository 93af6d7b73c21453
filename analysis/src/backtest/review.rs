//! Deciding what to warn about.

use chrono::TimeDelta;
use domain::rules::{Field, Rule, ScoringConfig, Test};

use super::{
    AsOf, Report, RuleTallies, Unreadable, Warning,
    tallies::RuleTally,
    warning::{Concern, Rates},
};
use crate::{
    sheet::{AgeRange, Columns},
    statistics::{Histogram, SIGNIFICANT, seems_to_leak},
    wording,
};

/// From this share of the leads on, the clamp hides real differences between them.
const MANY_CLAMPED: f64 = 0.1;
/// A live lead's latest date is hardly ever this old.
const STALE_DATA: TimeDelta = TimeDelta::days(60);
const MANY_FUTURE_DATES: f64 = 0.2;
const MANY_UNREADABLE: f64 = 0.2;

pub fn score_concern(scores: &Histogram) -> Option<Concern> {
    match scores.estimate() {
        None => Some(Concern::OneOutcome { all_converted: scores.all().converted > 0 }),
        Some(estimate) => {
            (estimate.interval()[1] < 0.5).then_some(Concern::WorseThanChance { auc: estimate.auc })
        }
    }
}

pub fn clamp_concerns(tallies: &RuleTallies) -> impl Iterator<Item = Concern> {
    let all = tallies.scores.all().leads as f64;
    let shares = [0, 100].into_iter().zip(tallies.clamped.map(|leads| leads as f64 / all));
    shares
        .filter(|&(_, share)| share >= MANY_CLAMPED)
        .map(|(limit, share)| Concern::HeldAtLimit { limit, share })
}

pub fn age_concerns(config: &ScoringConfig, as_of: AsOf, ages: AgeRange) -> impl Iterator<Item = Concern> {
    let uses_ages = |rule: &Rule| {
        rule.decay.is_some() || rule.condition.comparisons().any(|it| matches!(it.test, Test::AgeWithin(_)))
    };
    let from_now = !as_of.was_chosen && config.rules().iter().any(uses_ages);
    let is_too_early = ages.after_as_of as f64 > MANY_FUTURE_DATES * ages.dates as f64;
    let day = |time: chrono::DateTime<_>| time.with_timezone(&config.timezone).date_naive();
    let far = ages.latest.filter(|&latest| is_too_early || as_of.time - latest > STALE_DATA);
    let far = far.map(|latest| Concern::AsOfFarFromData { as_of: day(as_of.time), latest: day(latest) });
    from_now.then_some(Concern::AgesFromNow).into_iter().chain(far)
}

/// What is wrong with the fields of `rule`, where leads come from a sheet.
pub fn field_concerns(rule: &Rule, columns: &Columns, outcome_column: Option<usize>) -> Vec<Concern> {
    let mut fields: Vec<&Field> = rule.fields().collect();
    fields.sort_unstable();
    fields.dedup();
    let concern = |field: &Field| {
        let Some(name) = field.profile_path() else {
            return Some(Concern::ReadsActivity { field: field.as_str().to_owned() });
        };
        match columns.position(name).ok().flatten() {
            None => Some(Concern::MissingColumn { name: name.to_owned(), nearest: columns.nearest(name) }),
            column => (column == outcome_column).then_some(Concern::ReadsOutcome),
        }
    };
    fields.into_iter().filter_map(concern).collect()
}

/// A fault in a rule's fields explains its figures, so then only that fault is reported.
pub fn rule_warnings(
    config: &ScoringConfig,
    tallies: &RuleTallies,
    of_fields: impl Fn(&Rule) -> Vec<Concern>,
) -> Vec<Warning> {
    let of_rule = |(rule, tally): (&Rule, &RuleTally)| {
        let mut concerns = of_fields(rule);
        if concerns.is_empty() {
            if tally.unreadable.leads < tallies.scores.all().leads {
                concerns.extend(split_concern(rule, tally, tallies));
            }
            concerns.extend(tally.unreadable.concern());
        }
        concerns.into_iter().map(|concern| concern.warn(Some(&rule.id))).collect::<Vec<_>>()
    };
    config.rules().iter().zip(&tallies.rules).flat_map(of_rule).collect()
}

/// A few unreadable cells are a rule's concern. Many mean that a column is not written as the rules expect.
pub fn unreadable_note(report: &Report) -> Option<String> {
    let failing =
        report.rules.iter().filter(|rule| rule.unreadable as f64 >= MANY_UNREADABLE * report.leads as f64);
    let ids = wording::quoted_list(failing.map(|rule| rule.rule_id.as_str()));
    (!ids.is_empty()).then(|| {
        format!("many values cannot be read by {ids}, which changes every figure. The warnings say why")
    })
}

impl Unreadable {
    pub fn concern(&self) -> Option<Concern> {
        let (example, reason) = self
            .first
            .as_ref()
            .map(|it| (it.value.clone(), ::wording::Language::default().unreadable(it)))
            .unwrap_or_default();
        (self.leads > 0).then_some(Concern::Unreadable { leads: self.leads, example, reason })
    }
}

/// What is odd about the way a rule splits the leads.
fn split_concern(rule: &Rule, tally: &RuleTally, tallies: &RuleTallies) -> Option<Concern> {
    let (matched, others) = (tally.matched, tallies.scores.all() - tally.matched);
    let rates = match (matched.rate(), others.rate()) {
        (None, _) => return Some(Concern::NeverFires),
        // A rule that decays still tells leads apart, by age.
        (_, None) => return rule.decay.is_none().then_some(Concern::AlwaysFires),
        (Some(matched), Some(others)) => Rates(matched, others),
    };
    if seems_to_leak(matched, others) {
        return Some(Concern::LikelyLeak(rates));
    }
    // A rule may go against its leads' rate and still help, by correcting another rule that overlaps it.
    let helps = tallies.auc_change_without(tally)? < 0.0;
    let agreement = matched.z_score(others)? * f64::from(rule.points.signum());
    (agreement <= -SIGNIFICANT && !helps).then_some(Concern::WrongSign { points: rule.points, rates })
}
