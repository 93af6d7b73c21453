//! Parsing `scoring_config`.

use std::collections::HashSet;

use chrono_tz::Tz;

use super::{
    input::{Input, read_body},
    limits::*,
};
use crate::{
    request::FieldError,
    rules::{Comparison, Field, Group, Rule, ScoringConfig, ThousandsSeparator, Weights},
};

impl ScoringConfig {
    /// Reads a `scoring_config` that stands alone.
    pub fn parse(json: &[u8]) -> Result<Self, Vec<FieldError>> {
        read_body(json, Self::read)
    }

    pub(super) fn read(input: &Input) -> Option<Self> {
        input.object(&[
            "version",
            "rule_weight",
            "ai_weight",
            "rules",
            "timezone",
            "thousands_separator",
            "groups",
        ])?;
        let version = input.field("version").id();
        let weights = Weights::read(input);
        let timezone = input.field("timezone").optional(read_timezone).flatten().unwrap_or(Tz::UTC);
        let thousands_separator = input.field("thousands_separator").optional(read_separator);
        let groups = input.field("groups").optional(read_groups).map(Option::unwrap_or_default);
        let rules = read_rules(&input.field("rules"), groups.as_deref(), timezone)?;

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

fn read_timezone(input: &Input) -> Option<Tz> {
    let zone = input.as_text().and_then(|name| name.parse().ok());
    input.require(zone, "expected an IANA time zone, such as Asia/Ho_Chi_Minh")
}

fn read_separator(input: &Input) -> Option<ThousandsSeparator> {
    match input.as_text() {
        Some(".") => Some(ThousandsSeparator::Dot),
        Some(",") => Some(ThousandsSeparator::Comma),
        _ => input.refuse(r#"expected "." or ",""#),
    }
}

fn read_groups(input: &Input) -> Option<Vec<Group>> {
    let mut ids = HashSet::new();
    input.list_of_at_most(MAX_GROUPS, "groups", |group| {
        group.object(&["id", "min_points", "max_points"])?;
        let id = group.field("id").unique_id(&mut ids, "the groups");
        let min_points = group.field("min_points").optional(|bound| bound.integer(i32::MIN..=0));
        let max_points = group.field("max_points").optional(|bound| bound.integer(0..=i32::MAX));
        Some(Group { id: id?, min_points: min_points?, max_points: max_points? })
    })
}

/// `groups` is `None` where they have faults of their own.
fn read_rules(input: &Input, groups: Option<&[Group]>, zone: Tz) -> Option<Vec<Rule>> {
    let mut ids = HashSet::with_capacity(input.count().min(MAX_RULES));
    let rules = input.list_of_at_most(MAX_RULES, "rules", |rule| Rule::read(rule, &mut ids, groups, zone))?;

    let comparisons = || rules.iter().flat_map(|rule| rule.condition.comparisons());
    input.at_most(MAX_CONDITIONS, comparisons().count(), "simple conditions in all");
    input.at_most(
        MAX_LISTED_VALUES,
        comparisons().map(Comparison::listed_values).sum(),
        "listed values in all",
    );
    Some(rules)
}
