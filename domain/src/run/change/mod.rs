//! Why a lead's score differs between two of its runs, in parts that add up to the difference.

use std::cmp::Reverse;

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::Serialize;

use super::result::RunResult;
use crate::{
    lead::Snapshot,
    request::MAX_MESSAGE_AGE_DAYS,
    rules::{Lead, ScoringConfig},
    values::{ids::ItemId, score::Score},
};

/// A completed run, with what it was asked.
#[derive(Clone, Copy)]
pub struct ScoredRun<'a> {
    pub snapshot: &'a Snapshot,
    pub config: &'a ScoringConfig,
    pub result: &'a RunResult,
}

pub struct Change {
    /// The rules whose points differ, the largest difference first.
    pub rules: Vec<RuleChange>,
    pub other: OtherChanges,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RuleChange {
    pub rule_id: ItemId,
    /// What the rule gives in this run, less what it gave in the other.
    pub points: i32,
    pub cause: ChangeCause,
}

/// What changed a rule's points: the lead's own data, the passing of time, or an edit of the rules. Where several did,
/// it is the one that moved them furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeCause {
    Lead,
    Time,
    Rules,
}

/// The rest of a change in `final_score`. These and the `points` of `changes` add up to it exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct OtherChanges {
    /// What a different AI score moved, or one that came or went.
    pub ai: i32,
    /// What the weights moved: a rule's points count only at `rule_weight`, and the weights may have been edited.
    pub weights: i32,
    /// The difference in what the bounds of groups cut off.
    pub groups: i32,
    /// The difference in what was cut off below 0 and above 100.
    pub clamp: i32,
    /// The difference in `base_score`.
    pub base_score: i32,
}

impl Change {
    pub fn between(old: ScoredRun, new: ScoredRun) -> Self {
        let moved = |part: fn(ScoredRun) -> i32| part(new) - part(old);
        let ai = match (old.config.weights.wants_ai(), old.result.ai_score) {
            (true, Some(score)) => new.final_score() - new.blended_with(score),
            (true, None) => new.final_score() - new.rule_score(),
            // The AI had no say before, so it is the weights that gave it one.
            (false, _) => 0,
        };
        let other = OtherChanges {
            ai,
            weights: moved(|run| run.final_score() - run.rule_score()) - ai,
            groups: moved(|run| run.cut_by_groups()),
            clamp: moved(|run| run.rule_score() - run.base_score() - run.awarded() - run.cut_by_groups()),
            base_score: moved(|run| run.base_score()),
        };
        Self { rules: rule_changes(old, new), other }
    }
}

/// The old rules are tried on the old lead at the new time, and then on the new lead. What those two steps do not
/// account for is due to the rules.
fn rule_changes(old: ScoredRun, new: ScoredRun) -> Vec<RuleChange> {
    let old_rules_on = |snapshot: &Snapshot| Lead::inspect(snapshot, old.config, |lead| lead.awards());
    let [then, aged, now] =
        [old.snapshot, &aged_to(old.snapshot, new.snapshot), new.snapshot].map(old_rules_on);

    let kept_or_deleted = old.config.rules().iter().enumerate().map(|(position, rule)| {
        let points = new.points_of(&rule.id).unwrap_or(0) - old.points_of(&rule.id).unwrap_or(0);
        let by_time = aged[position].points - then[position].points;
        let by_lead = now[position].points - aged[position].points;
        let steps = [
            (ChangeCause::Rules, points - by_time - by_lead),
            (ChangeCause::Time, by_time),
            (ChangeCause::Lead, by_lead),
        ];
        let furthest = steps.into_iter().max_by_key(|(_, moved)| moved * points.signum());
        let cause = new.points_of(&rule.id).and(furthest).map_or(ChangeCause::Rules, |(cause, _)| cause);
        RuleChange { rule_id: rule.id.clone(), points, cause }
    });
    let added =
        (new.result.breakdown.iter().filter(|rule| old.points_of(&rule.rule_id).is_none())).map(|rule| {
            RuleChange { rule_id: rule.rule_id.clone(), points: rule.points, cause: ChangeCause::Rules }
        });
    let mut changes: Vec<_> = kept_or_deleted.chain(added).filter(|change| change.points != 0).collect();
    changes.sort_by_key(|change| Reverse(change.points.abs()));
    changes
}

/// Returns what a caller would have sent at the time of `later` if nothing had happened to the lead. A message that
/// has grown too old to send is gone by the passing of time.
fn aged_to(snapshot: &Snapshot, later: &Snapshot) -> Snapshot {
    let mut aged = Snapshot { captured_at: later.captured_at, ..snapshot.clone() };
    let oldest = later.captured_at - TimeDelta::days(MAX_MESSAGE_AGE_DAYS);
    aged.conversations.retain_mut(|conversation| {
        let had_none = conversation.messages.is_empty();
        conversation.messages.retain(|message| message.sent_at >= oldest);
        had_none || !conversation.messages.is_empty()
    });
    aged
}

impl ScoredRun<'_> {
    pub fn final_score(self) -> i32 {
        self.result.final_score.get().into()
    }

    pub fn rule_score(self) -> i32 {
        self.result.rule_score.get().into()
    }

    fn base_score(self) -> i32 {
        self.config.base_score.get().into()
    }

    fn awarded(self) -> i32 {
        self.result.breakdown.iter().map(|rule| rule.points).sum()
    }

    fn cut_by_groups(self) -> i32 {
        self.result.groups.iter().map(|group| group.points - group.raw_points).sum()
    }

    fn blended_with(self, ai_score: Score) -> i32 {
        self.config.weights.blend(self.result.rule_score, ai_score).get().into()
    }

    fn points_of(self, rule: &ItemId) -> Option<i32> {
        self.result.breakdown.iter().find(|it| it.rule_id == *rule).map(|it| it.points)
    }
}

#[cfg(test)]
mod tests;
