//! Adds up the points of each rule into the rule score.

use crate::{
    rules::{Group, GroupResult, Rule, ScoringConfig},
    values::score::Score,
};

pub struct Total<'a> {
    groups: &'a [Group],
    /// The sum of each group, before its bounds.
    raw_points: Vec<i32>,
    /// The base score plus the points of all rules, with each group held within its bounds.
    points: i32,
}

impl<'a> Total<'a> {
    /// `awarded` has the points of each rule, in order.
    pub fn new(config: &'a ScoringConfig, awarded: impl Iterator<Item = i32>) -> Self {
        let groups = config.groups();
        let mut total =
            Self { groups, raw_points: vec![0; groups.len()], points: config.base_score.get().into() };
        for (rule, points) in config.rules().iter().zip(awarded) {
            total.points += total.effect(rule, points);
            if let Some(group) = rule.group {
                total.raw_points[group] += points;
            }
        }
        total
    }

    /// Returns the score before it is clamped to 0–100.
    pub fn points(&self) -> i32 {
        self.points
    }

    pub fn score(&self) -> Score {
        Score::clamped(self.points.into())
    }

    /// Returns what the score would be if `rule`, which awarded `points`, were deleted.
    pub fn score_without(&self, rule: &Rule, points: i32) -> Score {
        Score::clamped((self.points + self.effect(rule, -points)).into())
    }

    pub fn groups(&self) -> Vec<GroupResult> {
        let result = |(group, &raw_points): (&Group, _)| GroupResult {
            group_id: group.id.clone(),
            raw_points,
            points: bounded(group, raw_points),
        };
        self.groups.iter().zip(&self.raw_points).map(result).collect()
    }

    /// Returns how far the total moves if `rule` awards `points` more.
    fn effect(&self, rule: &Rule, points: i32) -> i32 {
        rule.group.map_or(points, |position| {
            let (group, raw_points) = (&self.groups[position], self.raw_points[position]);
            bounded(group, raw_points + points) - bounded(group, raw_points)
        })
    }
}

fn bounded(group: &Group, points: i32) -> i32 {
    points.clamp(group.min_points.unwrap_or(i32::MIN), group.max_points.unwrap_or(i32::MAX))
}
