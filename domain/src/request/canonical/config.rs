//! The canonical form of `scoring_config`.

use std::ops::Not;

use chrono_tz::Tz;
use serde::Serialize;

use super::IdForm;
use crate::{
    rules::{Comparison, Condition, Decay, Group, Operator, Rule, ScoringConfig, TextOptions},
    values::{
        decimal::Decimal,
        json::Json,
        notation::{Locale, ThousandsSeparator},
        score::Score,
    },
};

/// What a form is written for.
///
/// The two differ only in how they treat `local_times`. Stored fingerprints leave `false` out, and where the option is
/// absent they take a rule's year-first times as UTC. What is stored has to say what the request means.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Storage,
    Fingerprint,
}

#[derive(Serialize)]
pub struct ConfigForm<'a> {
    version: IdForm<'a>,
    rule_weight: Decimal,
    ai_weight: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    timezone: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thousands_separator: Option<ThousandsSeparator>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<Locale>,
    #[serde(skip_serializing_if = "Option::is_none")]
    local_times: Option<bool>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    blank_values: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    base_score: Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_reuse_days: Option<&'a Decimal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<GroupForm<'a>>,
    rules: Vec<RuleForm<'a>>,
}

impl<'a> ConfigForm<'a> {
    pub fn of(config: &'a ScoringConfig, purpose: Purpose) -> Self {
        let ScoringConfig {
            version,
            weights,
            base_score,
            timezone,
            thousands_separator,
            locale,
            local_times,
            blank_values,
            ai_reuse_days,
            groups,
            rules,
        } = config;
        let in_utc = purpose == Purpose::Fingerprint && local_times.is_none();
        Self {
            version: IdForm(version.as_str()),
            rule_weight: weights.rule(),
            ai_weight: weights.ai(),
            timezone: (*timezone != Tz::UTC).then(|| timezone.name()),
            thousands_separator: *thousands_separator,
            locale: *locale,
            local_times: local_times.filter(|&is_true| is_true || purpose == Purpose::Storage),
            blank_values: blank_values.as_sent(),
            base_score: (base_score.get() > 0).then_some(*base_score),
            ai_reuse_days: ai_reuse_days.as_ref(),
            groups: groups.iter().map(GroupForm::of).collect(),
            rules: rules.in_order.iter().map(|rule| RuleForm::of(rule, groups, in_utc)).collect(),
        }
    }
}

#[derive(Serialize)]
struct GroupForm<'a> {
    id: IdForm<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_points: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_points: Option<i32>,
}

impl<'a> GroupForm<'a> {
    fn of(Group { id, min_points, max_points }: &'a Group) -> Self {
        Self { id: IdForm(id.as_str()), min_points: *min_points, max_points: *max_points }
    }
}

#[derive(Serialize)]
struct RuleForm<'a> {
    id: IdForm<'a>,
    points: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(flatten)]
    condition: ConditionForm<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decay: Option<DecayForm<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<IdForm<'a>>,
}

#[derive(Serialize)]
struct DecayForm<'a> {
    field: &'a str,
    half_life_days: &'a Decimal,
}

impl<'a> RuleForm<'a> {
    fn of(
        Rule { id, points, description, condition, decay, group }: &'a Rule,
        groups: &'a [Group],
        in_utc: bool,
    ) -> Self {
        Self {
            id: IdForm(id.as_str()),
            points: *points,
            description: description.as_deref(),
            condition: ConditionForm::of(condition, in_utc),
            decay: (decay.as_ref())
                .map(|Decay { field, half_life_days }| DecayForm { field: field.as_str(), half_life_days }),
            group: group.map(|position| IdForm(groups[position].id.as_str())),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum ConditionForm<'a> {
    All {
        all: Vec<ConditionForm<'a>>,
    },
    Any {
        any: Vec<ConditionForm<'a>>,
    },
    Simple {
        field: &'a str,
        operator: Operator,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<&'a Json>,
        #[serde(skip_serializing_if = "Not::not")]
        ignore_accents: bool,
        #[serde(skip_serializing_if = "Not::not")]
        whole_words: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        separator: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        unless_later: Option<&'a Json>,
    },
}

impl<'a> ConditionForm<'a> {
    fn of(condition: &'a Condition, in_utc: bool) -> Self {
        let of_part = |part| Self::of(part, in_utc);
        match condition {
            Condition::All(parts) => Self::All { all: parts.iter().map(of_part).collect() },
            Condition::Any(parts) => Self::Any { any: parts.iter().map(of_part).collect() },
            Condition::Simple(comparison) => {
                // The test follows from the other fields.
                let Comparison {
                    field,
                    operator,
                    value,
                    value_in_utc,
                    options,
                    separator,
                    unless_later,
                    test: _,
                } = &**comparison;
                let value = value_in_utc.as_ref().filter(|_| in_utc).unwrap_or(value);
                let TextOptions { ignore_accents, whole_words } = *options;
                Self::Simple {
                    field: field.as_str(),
                    operator: *operator,
                    value: (*value != Json::Null).then_some(value),
                    ignore_accents,
                    whole_words,
                    separator: separator.as_deref(),
                    unless_later: (*unless_later != Json::Null).then_some(unless_later),
                }
            }
        }
    }
}
