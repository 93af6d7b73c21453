//! The caller's rules, groups, weights and options.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use chrono_tz::Tz;
use smol_str::SmolStr;

use super::{BlankValues, Field, Rule, Weights, lookup::LoosePath};
use crate::values::{
    blank,
    decimal::Decimal,
    ids::{ConfigVersion, ItemId},
    notation::{DateOrder, Locale, Notation, ThousandsSeparator},
    score::Score,
    text,
};

#[derive(Clone)]
pub struct ScoringConfig {
    pub version: ConfigVersion,
    pub weights: Weights,
    /// What a lead scores before any rule.
    pub base_score: Score,
    pub timezone: Tz,
    pub thousands_separator: Option<ThousandsSeparator>,
    pub locale: Option<Locale>,
    /// It is true unless the caller says otherwise. Fingerprints depend on whether the caller did.
    pub local_times: Option<bool>,
    pub blank_values: BlankValues,
    pub ai_reuse_days: Option<Decimal>,
    // Only the parser sets these, because rules name their groups by position.
    pub(crate) groups: Vec<Group>,
    pub(crate) rules: Rules,
}

#[derive(Clone)]
pub struct Group {
    pub id: ItemId,
    pub min_points: Option<i32>,
    pub max_points: Option<i32>,
}

/// The rules, with what they read. That is worked out once, since a backtest scores many leads with them.
#[derive(Clone)]
pub(crate) struct Rules {
    pub in_order: Vec<Rule>,
    fields: Vec<Field>,
    pub(super) loose_paths: Vec<LoosePath>,
    separators: BTreeMap<Field, Vec<SmolStr>>,
    /// Only a sheet sets these, from the other dates of a column.
    date_orders: BTreeMap<Field, DateOrder>,
}

impl Rules {
    pub fn new(in_order: Vec<Rule>) -> Self {
        let mut fields: Vec<&Field> = in_order.iter().flat_map(Rule::fields).collect();
        fields.sort_unstable();
        fields.dedup();
        let mut separators = BTreeMap::<Field, Vec<SmolStr>>::new();
        for comparison in in_order.iter().flat_map(|rule| rule.condition.comparisons()) {
            let Some(separator) = &comparison.separator else { continue };
            let known = separators.entry(comparison.field.clone()).or_default();
            if !known.contains(separator) {
                known.push(separator.clone());
            }
        }
        let fields: Vec<Field> = fields.into_iter().cloned().collect();
        Self {
            loose_paths: LoosePath::of_all(&fields),
            fields,
            separators,
            date_orders: BTreeMap::new(),
            in_order,
        }
    }
}

impl ScoringConfig {
    pub fn rules(&self) -> &[Rule] {
        &self.rules.in_order
    }

    /// Returns a copy with other rules, whose `group` must be a position in this config's groups.
    pub fn with_rules(&self, rules: Vec<Rule>) -> Self {
        Self {
            rules: Rules { date_orders: self.rules.date_orders.clone(), ..Rules::new(rules) },
            ..self.clone()
        }
    }

    /// Makes the rules read dates such as `03/04/2026` in `field` in this order, whatever the locale.
    pub fn settle_date_order(&mut self, field: &Field, order: DateOrder) {
        self.rules.date_orders.insert(field.clone(), order);
    }

    pub fn date_order_of(&self, field: &Field) -> Option<DateOrder> {
        self.rules.date_orders.get(field).copied()
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Returns every field that a rule reads, once each and sorted.
    pub fn fields(&self) -> &[Field] {
        &self.rules.fields
    }

    /// Returns each `separator` that a condition on `field` has.
    pub(super) fn separators_of(&self, field: &Field) -> &[SmolStr] {
        self.rules.separators.get(field).map_or(&[], Vec::as_slice)
    }

    /// Returns the rule descriptions that are not blank.
    pub fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.rules().iter().filter_map(|rule| rule.description.as_deref()).filter(|it| !text::is_blank(it))
    }

    pub fn notation(&self) -> Notation {
        let Self { locale, thousands_separator, timezone, local_times, .. } = *self;
        Notation {
            locale,
            thousands_separator,
            timezone,
            local_times: local_times.unwrap_or(true),
            date_order: None,
        }
    }

    /// Returns true if the text of a profile's field is [blank](blank::is_blank), or is one of the `blank_values`.
    pub fn is_blank(&self, text: &str) -> bool {
        blank::is_blank(text) || self.blank_values.contains(text)
    }

    /// Returns how much later than an earlier run's `captured_at` a run may be, and still reuse its AI answer.
    pub fn ai_reuse_window(&self) -> Option<TimeDelta> {
        let billionths_of_a_day = i64::try_from(self.ai_reuse_days.as_ref()?.to_units(9)?).ok()?;
        Some(TimeDelta::nanoseconds(billionths_of_a_day.checked_mul(86_400)?))
    }
}
