//! Deciding what to warn about.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use domain::rules::{Field, Rule, ScoringConfig, Test};

use super::{Concern, Rates, Unreadable, rule_set::Review, tallies::RuleTallies};
use crate::{
    history::{AsOf, Content, History, find_leak},
    sheet::{AgeRange, Columns, Nearest, is_birth_date},
    statistics::{SIGNIFICANT, seems_to_leak},
};

/// From this share of the leads on, the clamp hides real differences between them.
const MANY_CLAMPED: f64 = 0.1;
/// A live lead's latest date is hardly ever this old.
const STALE_DATA: TimeDelta = TimeDelta::days(60);
const MANY_FUTURE_DATES: f64 = 0.2;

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
    let concern = |field: &Field| {
        let Some(name) = field.profile_path() else {
            return Some(Concern::ReadsActivity { field: field.as_str().to_owned() });
        };
        match columns.position(name).ok().flatten() {
            None => Some(Concern::MissingColumn {
                name: name.to_owned(),
                nearest: columns.nearest(name).and_then(Nearest::if_close),
            }),
            column => (column == outcome_column).then_some(Concern::ReadsOutcome),
        }
    };
    distinct_fields(rule).filter_map(concern).collect()
}

/// What an export cannot show of `rule`, because it has its fields as they are today.
pub fn hindsight_concerns(rule: &Rule, history: &History) -> Vec<Concern> {
    let concern = |field: &Field| {
        let (name, column) = (field.profile_path()?, history.column(field)?);
        let is_date = matches!(column.content, Content::Dates { .. }) && !is_birth_date(column.name());
        match find_leak(column, history) {
            Some(evidence) => Some(Concern::ReadsLateColumn { column: name.to_owned(), evidence }),
            None => is_date.then(|| Concern::ReadsDate { column: name.to_owned() }),
        }
    };
    distinct_fields(rule).filter_map(concern).collect()
}

fn distinct_fields(rule: &Rule) -> impl Iterator<Item = &Field> {
    rule.fields().collect::<BTreeSet<_>>().into_iter()
}

/// Adds what the tallies show to the `known` concerns, unless those explain the rule's figures already.
pub fn rule_concerns(rule: &Rule, position: usize, tallies: &RuleTallies, known: &Review) -> Vec<Concern> {
    let mut concerns = known.concerns.clone();
    if concerns.iter().all(|concern| matches!(concern, Concern::ReadsDate { .. })) {
        let unreadable = &tallies.rules[position].unreadable;
        if unreadable.leads < tallies.scores.all().leads {
            let split = split_concern(rule, position, tallies);
            concerns.extend(split.filter(|concern| !(known.is_screened && concern.is_leak())));
        }
        concerns.extend(unreadable.concern());
    }
    concerns
}

impl Unreadable {
    pub fn concern(&self) -> Option<Concern> {
        (self.leads > 0).then(|| Concern::Unreadable { leads: self.leads, first: self.first.clone() })
    }
}

pub fn splits_too_well(tallies: &RuleTallies, position: usize) -> bool {
    let matched = tallies.rules[position].matched;
    seems_to_leak(matched, tallies.scores.all() - matched)
}

/// What is odd about the way a rule splits the leads.
fn split_concern(rule: &Rule, position: usize, tallies: &RuleTallies) -> Option<Concern> {
    let matched = tallies.rules[position].matched;
    let others = tallies.scores.all() - matched;
    let rates = match (matched.rate(), others.rate()) {
        (None, _) => return Some(Concern::NeverFires),
        // A rule that decays still tells leads apart, by age.
        (_, None) => return rule.decay.is_none().then_some(Concern::AlwaysFires),
        (Some(matched), Some(others)) => Rates(matched, others),
    };
    if splits_too_well(tallies, position) {
        return Some(Concern::LikelyLeak(rates));
    }
    // A rule may go against its leads' rate and still help, by correcting another rule that overlaps it.
    let helps = tallies.auc_change_without(position)? < 0.0;
    let agreement = matched.z_score(others)? * f64::from(rule.points.signum());
    (agreement <= -SIGNIFICANT && !helps).then_some(Concern::WrongSign { points: rule.points, rates })
}
