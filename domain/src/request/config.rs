//! The caller's rules, groups and weights.

use std::collections::HashSet;

use chrono_tz::Tz;
use serde::Serialize;

use super::{
    Rule, Weights,
    limits::*,
    node::{Node, read_body},
};
use crate::{
    ids::{ConfigVersion, ItemId},
    problem::FieldError,
    rules::{Comparison, Field},
    text,
};

#[derive(Clone)]
pub struct ScoringConfig {
    pub version: ConfigVersion,
    pub weights: Weights,
    pub timezone: Tz,
    pub thousands_separator: Option<ThousandsSeparator>,
    // Private, because rules name their groups by position and `fields` follows from the rules.
    rules: Vec<Rule>,
    groups: Vec<Group>,
    fields: Vec<Field>,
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
    /// Reads a `scoring_config` that stands alone.
    pub fn parse(json: &[u8]) -> Result<Self, Vec<FieldError>> {
        read_body(json, Self::read)
    }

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

    pub(super) fn read(node: &Node) -> Option<Self> {
        node.object(&[
            "version",
            "rule_weight",
            "ai_weight",
            "rules",
            "timezone",
            "thousands_separator",
            "groups",
        ])?;
        let version = node.field("version").id();
        let weights = Weights::read(node);
        let timezone = node.field("timezone").optional(read_timezone).flatten().unwrap_or(Tz::UTC);
        let thousands_separator = node.field("thousands_separator").optional(read_separator);
        let groups = node.field("groups").optional(read_groups).map(Option::unwrap_or_default);
        let rules = read_rules(&node.field("rules"), groups.as_deref(), timezone)?;

        let mut fields: Vec<&Field> = rules.iter().flat_map(Rule::fields).collect();
        fields.sort_unstable();
        fields.dedup();
        Some(Self {
            version: version?,
            weights: weights?,
            timezone,
            thousands_separator: thousands_separator?,
            fields: fields.into_iter().cloned().collect(),
            groups: groups?,
            rules,
        })
    }
}

fn read_timezone(node: &Node) -> Option<Tz> {
    let zone = node.as_text().and_then(|name| name.parse().ok());
    node.require(zone, "expected an IANA time zone, such as Asia/Ho_Chi_Minh")
}

fn read_separator(node: &Node) -> Option<ThousandsSeparator> {
    match node.as_text() {
        Some(".") => Some(ThousandsSeparator::Dot),
        Some(",") => Some(ThousandsSeparator::Comma),
        _ => node.refuse(r#"expected "." or ",""#),
    }
}

fn read_groups(node: &Node) -> Option<Vec<Group>> {
    let mut ids = HashSet::new();
    node.list_of_at_most(MAX_GROUPS, "groups", |group| {
        group.object(&["id", "min_points", "max_points"])?;
        let id = group.field("id").unique_id(&mut ids, "the groups");
        let min_points = group.field("min_points").optional(|bound| bound.integer(i32::MIN..=0));
        let max_points = group.field("max_points").optional(|bound| bound.integer(0..=i32::MAX));
        Some(Group { id: id?, min_points: min_points?, max_points: max_points? })
    })
}

/// `groups` is `None` where they have faults of their own.
fn read_rules(node: &Node, groups: Option<&[Group]>, zone: Tz) -> Option<Vec<Rule>> {
    let mut ids = HashSet::with_capacity(node.count().min(MAX_RULES));
    let rules = node.list_of_at_most(MAX_RULES, "rules", |rule| Rule::read(rule, &mut ids, groups, zone))?;

    let comparisons = || rules.iter().flat_map(|rule| rule.condition.comparisons());
    node.at_most(MAX_CONDITIONS, comparisons().count(), "simple conditions in all");
    node.at_most(
        MAX_LISTED_VALUES,
        comparisons().map(Comparison::listed_values).sum(),
        "listed values in all",
    );
    Some(rules)
}
