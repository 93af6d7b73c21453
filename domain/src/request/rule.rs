//! Parsing one rule.

use std::collections::HashSet;

use super::{
    Fault,
    condition::{CONDITION_FIELDS, read_condition, read_field},
    input::{Input, as_number},
    limits::*,
};
use crate::{
    rules::{Comparison, Condition, Decay, Field, Group, Rule},
    values::{ids::ItemId, notation::Notation},
};

impl Rule {
    pub(super) fn read(
        input: &Input,
        ids: &mut HashSet<ItemId>,
        groups: Option<&[Group]>,
        notation: &Notation,
    ) -> Option<Self> {
        input.object(
            &[&["id", "points", "description"][..], &CONDITION_FIELDS, &["decay", "group"]].concat(),
        )?;
        let id = input.field("id").unique_id(ids, "the rules");
        let points = input.field("points").integer(-MAX_POINTS..=MAX_POINTS);
        let description = input.field("description").optional(read_description);
        let condition = read_condition(input, 0, notation);
        let decay = input.field("decay").optional(|decay| read_decay(decay, condition.as_ref()));
        let group = input.field("group").optional(|group| read_group_position(group, groups?));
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

/// `condition` is `None` if it has faults of its own.
fn read_decay(input: &Input, condition: Option<&Condition>) -> Option<Decay> {
    input.object(&["field", "half_life_days"])?;
    let field = read_field(&input.field("field"), Field::may_hold_a_time);
    if field.as_ref().is_some_and(Field::is_matched_message_at)
        && condition.is_some_and(|it| !it.comparisons().any(Comparison::can_match_a_message))
    {
        input.field("field").report(
            Fault::InvalidDecay,
            "expected another time, since the rule has no positive condition on activity.lead_text",
        );
    }
    let half_life = input.field("half_life_days");
    let days = half_life.require(
        as_number(half_life.json).filter(|days| days.signum() > 0),
        Fault::InvalidNumber,
        "expected a number above 0",
    );
    Some(Decay { field: field?, half_life_days: days? })
}

fn read_group_position(input: &Input, groups: &[Group]) -> Option<usize> {
    let id: ItemId = input.id()?;
    input.require(
        groups.iter().position(|group| group.id == id),
        Fault::UnknownGroup,
        "expected the id of one of the groups",
    )
}
