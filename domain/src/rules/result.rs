//! What each rule and each group contributed to a score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::values::ids::ItemId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleResult {
    pub rule_id: ItemId,
    pub outcome: RuleOutcome,
    /// The points awarded.
    pub points: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RuleOutcome {
    Matched,
    NotMatched,
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub group_id: ItemId,
    /// The sum of the group's rules.
    pub raw_points: i32,
    /// That sum, held within the group's bounds.
    pub points: i32,
}
