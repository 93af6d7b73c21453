//! Finds when the passing of time alone will have moved a lead's rule score.
//!
//! A rule's points change at few moments: when an age crosses a bound of one of its conditions, and when decay takes
//! another point. The search jumps from one such moment to the next, and judges only the rules that are due there.

use std::ops::Bound::{Excluded, Included, Unbounded};

use chrono::{DateTime, Datelike, TimeDelta, Utc};

use super::{Comparison, Lead, Rule, RuleOutcome, RuleResult, Test, Total};
use crate::values::{
    moment::{Age, Moment},
    score::Score,
};

/// A change of this many points is worth a new run.
pub const REFRESH_POINTS: u8 = 5;

/// Changes that lie closer together than this are judged together.
const MIN_STEP: TimeDelta = TimeDelta::hours(6);
/// The most conditions and listed values that one search judges, so that no rule set can make it slow. A search that
/// runs out answers with the time that it has reached, since an early refresh does no harm.
const MAX_WORK: usize = 4_000;
/// RFC 3339 cannot write a later year.
const LAST_YEAR: i32 = 9999;

/// A rule whose points may still change.
struct Changing<'r> {
    rule: &'r Rule,
    position: usize,
    /// The time at which an age in the rule's condition next crosses a bound.
    flips_at: Option<DateTime<Utc>>,
    /// The moment from which it decays, while it is matched.
    decays_from: Option<Moment>,
    due_at: Option<DateTime<Utc>>,
}

impl Lead<'_> {
    /// Returns the first time at which the rule score differs from `score_now` by [`REFRESH_POINTS`], if it ever will.
    /// The lead is left at the last time that was tried.
    pub(super) fn refresh_at(&mut self, breakdown: &[RuleResult], score_now: Score) -> Option<DateTime<Utc>> {
        let config = self.context.config;
        let mut changing: Vec<Changing> = (config.rules().iter().zip(breakdown).enumerate())
            .filter_map(|(position, (rule, result))| {
                let decays_from = self.decays_from(rule, result.outcome);
                let flips_at = self.next_flip(rule);
                let mut it = Changing { rule, position, flips_at, decays_from, due_at: None };
                it.due_at = Some(self.next_change(&it, result.points)?);
                Some(it)
            })
            .collect();
        let mut points: Vec<i32> = breakdown.iter().map(|result| result.points).collect();
        let mut work = 0;
        loop {
            let now = changing.iter().filter_map(|it| it.due_at).min()?.max(self.context.now + MIN_STEP);
            self.context.now = Some(now).filter(|now| now.year() <= LAST_YEAR)?;
            for it in changing.iter_mut().filter(|it| it.due_at.is_some_and(|due| due <= now)) {
                let has_flipped = it.flips_at.is_some_and(|flip| flip <= now);
                points[it.position] = match it.decays_from {
                    Some(start) if !has_flipped => it.rule.points_at(self.age_of(start)),
                    _ => {
                        let award = self.award(it.rule);
                        it.decays_from = self.decays_from(it.rule, award.outcome);
                        it.flips_at = self.next_flip(it.rule);
                        work +=
                            it.rule.condition.comparisons().map(|it| 1 + it.listed_values()).sum::<usize>();
                        award.points
                    }
                };
                it.due_at = self.next_change(it, points[it.position]);
                work += 1;
            }
            let score = Total::new(config, points.iter().copied()).score();
            if score.get().abs_diff(score_now.get()) >= REFRESH_POINTS || work > MAX_WORK {
                return Some(now);
            }
        }
    }

    fn decays_from(&self, rule: &Rule, outcome: RuleOutcome) -> Option<Moment> {
        (outcome == RuleOutcome::Matched).then(|| self.decay_start(rule))?
    }

    fn next_change(&self, changing: &Changing, points: i32) -> Option<DateTime<Utc>> {
        let loses_a_point = (changing.decays_from)
            .and_then(|start| start.reaches(changing.rule.age_below(points)?, self.context.config.timezone));
        [changing.flips_at, loses_a_point].into_iter().flatten().min()
    }

    fn next_flip(&self, rule: &Rule) -> Option<DateTime<Utc>> {
        rule.condition.comparisons().filter_map(|comparison| self.next_crossing(comparison)).min()
    }

    fn next_crossing(&self, comparison: &Comparison) -> Option<DateTime<Utc>> {
        let Test::AgeWithin((low, high)) = &comparison.test else { return None };
        let enters = match *low {
            Included(age) => Some(age),
            Excluded(age) => Some(age.just_over()),
            Unbounded => None,
        };
        let leaves = match *high {
            Included(age) => Some(age.just_over()),
            Excluded(age) => Some(age),
            Unbounded => None,
        };
        let next = |age: Age, oldest_first: &[Moment]| {
            let reached_at = |moment: &Moment| moment.reaches(age, self.context.config.timezone);
            let past =
                oldest_first.partition_point(|it| reached_at(it).is_some_and(|at| at <= self.context.now));
            reached_at(oldest_first.get(past)?)
        };
        let moments = self.compared_value(comparison).days_and_instants(&self.context);
        [enters, leaves].into_iter().flatten().flat_map(|age| moments.map(|it| next(age, it))).flatten().min()
    }
}
