//! Parsing one rule.

use std::collections::HashSet;

use chrono_tz::Tz;

use super::{
    condition::{read_condition, read_field},
    input::Input,
    limits::*,
};
use crate::{
    rules::{Decay, Group, Rule},
    values::{ids::ItemId, json::Json},
};

impl Rule {
    pub(super) fn read(
        input: &Input,
        ids: &mut HashSet<ItemId>,
        groups: Option<&[Group]>,
        zone: Tz,
    ) -> Option<Self> {
        input.object(&[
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
        let id = input.field("id").unique_id(ids, "the rules");
        let points = input.field("points").integer(-MAX_POINTS..=MAX_POINTS);
        let description = input.field("description").optional(read_description);
        let condition = read_condition(input, 0, zone);
        let decay = input.field("decay").optional(read_decay);
        let group = input.field("group").optional(|group| read_membership(group, groups?));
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

fn read_description(input: &Input) -> Option<String> {
    let description = input.text()?;
    input.at_most(MAX_DESCRIPTION_CHARS, description.chars().count(), "characters");
    Some(description.to_owned())
}

fn read_decay(input: &Input) -> Option<Decay> {
    input.object(&["field", "half_life_days"])?;
    let (field, half_life) = (input.field("field"), input.field("half_life_days"));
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

fn read_membership(input: &Input, groups: &[Group]) -> Option<usize> {
    let id: ItemId = input.id()?;
    input.require(groups.iter().position(|group| group.id == id), "expected the id of one of the groups")
}
