//! One rule: a condition, and the points it is worth.

use std::collections::HashSet;

use chrono_tz::Tz;

use super::{
    Group,
    condition::{read_condition, read_field},
    limits::*,
    node::Node,
};
use crate::{
    decimal::Decimal,
    ids::ItemId,
    json::Json,
    rules::{Condition, Field},
};

#[derive(Clone)]
pub struct Rule {
    pub id: ItemId,
    pub points: i32,
    pub description: Option<String>,
    pub condition: Condition,
    pub decay: Option<Decay>,
    /// A position in the config's groups.
    pub group: Option<usize>,
}

/// Halves a rule's points each time its field grows older by the half-life.
#[derive(Clone)]
pub struct Decay {
    pub field: Field,
    pub half_life_days: Decimal,
}

impl Rule {
    /// The fields of its condition and its decay.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let compared = self.condition.comparisons().map(|comparison| &comparison.field);
        compared.chain(self.decay.iter().map(|decay| &decay.field))
    }

    pub(super) fn read(
        node: &Node,
        ids: &mut HashSet<ItemId>,
        groups: Option<&[Group]>,
        zone: Tz,
    ) -> Option<Self> {
        node.object(&[
            "id",
            "points",
            "description",
            "field",
            "operator",
            "value",
            "ignore_accents",
            "whole_words",
            "all",
            "any",
            "decay",
            "group",
        ])?;
        let id = node.field("id").unique_id(ids, "the rules");
        let points = node.field("points").integer(-MAX_POINTS..=MAX_POINTS);
        let description = node.field("description").optional(read_description);
        let condition = read_condition(node, 0, zone);
        let decay = node.field("decay").optional(read_decay);
        let group = node.field("group").optional(|group| read_membership(group, groups?));
        Some(Self {
            id: id?,
            points: points?,
            description: description?,
            condition: condition?,
            decay: decay?,
            group: group?,
        })
    }
}

fn read_description(node: &Node) -> Option<String> {
    let description = node.text()?;
    node.at_most(MAX_DESCRIPTION_CHARS, description.chars().count(), "characters");
    Some(description.to_owned())
}

fn read_decay(node: &Node) -> Option<Decay> {
    node.object(&["field", "half_life_days"])?;
    let (field, half_life) = (node.field("field"), node.field("half_life_days"));
    let time_field = read_field(&field).and_then(|read| {
        field.require(
            read.may_hold_a_time().then_some(read),
            "expected a time: lead_profile.<path>, activity.first_lead_message_at or activity.last_lead_message_at",
        )
    });
    let half_life_days = match half_life.json {
        Json::Number(days) if days.signum() > 0 => days.clone(),
        _ => return half_life.refuse("expected a number above 0"),
    };
    Some(Decay { field: time_field?, half_life_days })
}

fn read_membership(node: &Node, groups: &[Group]) -> Option<usize> {
    let id: ItemId = node.id()?;
    node.require(groups.iter().position(|group| group.id == id), "expected the id of one of the groups")
}
