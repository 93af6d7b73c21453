//! The caller's rules, groups and weights.

use chrono_tz::Tz;
use serde::Serialize;

use super::{Field, Rule, Weights};
use crate::values::{
    ids::{ConfigVersion, ItemId},
    text,
};

#[derive(Clone)]
pub struct ScoringConfig {
    pub version: ConfigVersion,
    pub weights: Weights,
    pub timezone: Tz,
    pub thousands_separator: Option<ThousandsSeparator>,
    // Only the parser sets these, because rules name their groups by position and `fields` follows from the rules.
    pub(crate) rules: Vec<Rule>,
    pub(crate) groups: Vec<Group>,
    pub(crate) fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ThousandsSeparator {
    #[serde(rename = ".")]
    Dot,
    #[serde(rename = ",")]
    Comma,
}

#[derive(Clone)]
pub struct Group {
    pub id: ItemId,
    pub min_points: Option<i32>,
    pub max_points: Option<i32>,
}

impl ScoringConfig {
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Every field that a rule reads, once each and sorted.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The rule descriptions that are not blank.
    pub fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().filter_map(|rule| rule.description.as_deref()).filter(|it| !text::is_blank(it))
    }
}
