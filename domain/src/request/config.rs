//! Parsing `scoring_config`.

use std::collections::HashSet;

use chrono_tz::Tz;
use strum::VariantNames;

use super::{
    Fault, FieldError,
    input::{Input, as_number, read_body},
    limits::*,
};
use crate::{
    rules::{BlankValues, Comparison, Group, Rule, Rules, ScoringConfig, Weights},
    values::{
        decimal::Decimal,
        notation::{Locale, Notation, ThousandsSeparator},
        score::Score,
    },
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
            "base_score",
            "locale",
            "local_times",
            "blank_values",
            "ai_reuse_days",
        ])?;
        let version = input.field("version").id();
        let weights = Weights::read(input);
        let local_times = input.field("local_times").optional(|flag| flag.flag()).flatten();
        let notation = Notation { local_times: local_times.unwrap_or(true), ..read_notation(input) };
        let base_score = input.field("base_score").optional(|score| score.integer(0..=100));
        let blank_values = input.field("blank_values").optional(read_blank_values);
        let ai_reuse_days = input.field("ai_reuse_days").optional(read_ai_reuse_days);
        let groups = input.field("groups").optional(read_groups).map(Option::unwrap_or_default);
        let rules = read_rules(&input.field("rules"), groups.as_deref(), &notation);

        let Notation { locale, thousands_separator, timezone, .. } = notation;
        Some(Self {
            version: version?,
            weights: weights?,
            base_score: Score::clamped(base_score?.unwrap_or(0).into()),
            timezone,
            thousands_separator,
            locale,
            local_times,
            blank_values: blank_values?.unwrap_or_default(),
            ai_reuse_days: ai_reuse_days?,
            groups: groups?,
            rules: Rules::new(rules?),
        })
    }
}

/// An option with a fault is reported and takes its default, so that the rules can still be checked.
fn read_notation(config: &Input) -> Notation {
    Notation {
        timezone: config.field("timezone").optional(read_timezone).flatten().unwrap_or(Tz::UTC),
        thousands_separator: config.field("thousands_separator").optional(read_thousands_separator).flatten(),
        locale: config.field("locale").optional(read_locale).flatten(),
        ..Notation::default()
    }
}

fn read_timezone(input: &Input) -> Option<Tz> {
    let zone = input.as_text().and_then(|name| name.parse().ok());
    input.require(zone, Fault::UnknownChoice, "expected an IANA time zone, such as Asia/Ho_Chi_Minh")
}

fn read_thousands_separator(input: &Input) -> Option<ThousandsSeparator> {
    match input.as_text() {
        Some(".") => Some(ThousandsSeparator::Dot),
        Some(",") => Some(ThousandsSeparator::Comma),
        _ => input.refuse(Fault::UnknownChoice, r#"expected "." or ",""#),
    }
}

fn read_locale(input: &Input) -> Option<Locale> {
    let locale = input.as_text().and_then(|name| name.parse().ok());
    locale.or_else(|| {
        input.refuse(Fault::UnknownChoice, format_args!("expected one of {}", Locale::VARIANTS.join(", ")))
    })
}

fn read_blank_values(input: &Input) -> Option<BlankValues> {
    let values = input.list_of_at_most(MAX_BLANK_VALUES, "blank values", |item| {
        let text = item.require(
            item.as_text().filter(|text| !text.trim().is_empty()),
            Fault::ExpectedText,
            "expected non-blank text",
        )?;
        item.at_most(MAX_BLANK_VALUE_CHARS, text.chars().count(), "characters");
        Some(text.to_owned())
    });
    values.map(BlankValues::new)
}

fn read_ai_reuse_days(input: &Input) -> Option<Decimal> {
    let limit = Decimal::from_units(MAX_AI_REUSE_DAYS.into(), 0);
    let days = as_number(input.json).filter(|days| days.signum() > 0 && *days <= limit);
    input.require(
        days,
        Fault::InvalidNumber,
        format_args!("expected a number above 0 and at most {MAX_AI_REUSE_DAYS}"),
    )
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

/// `groups` is `None` if they have faults of their own.
fn read_rules(input: &Input, groups: Option<&[Group]>, notation: &Notation) -> Option<Vec<Rule>> {
    let mut ids = HashSet::with_capacity(input.count().min(MAX_RULES));
    let rules =
        input.list_of_at_most(MAX_RULES, "rules", |rule| Rule::read(rule, &mut ids, groups, notation))?;

    let comparisons = || rules.iter().flat_map(|rule| rule.condition.comparisons());
    let separators: HashSet<_> = comparisons().filter_map(|it| it.separator.as_ref()).collect();
    input.at_most(MAX_CONDITIONS, comparisons().count(), "simple conditions in all");
    input.at_most(
        MAX_LISTED_VALUES,
        comparisons().map(Comparison::listed_values).sum(),
        "listed values in all",
    );
    input.at_most(MAX_SEPARATORS, separators.len(), "different separators in all");
    Some(rules)
}
