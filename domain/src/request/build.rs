//! Rules that a program makes. They pass the checks of a request's rules, so they can be sent back in one.

use super::{canonical::CanonicalConfig, condition::read_condition, input::read_json};
use crate::{
    rules::{Condition, Field, Operator, Rule, ScoringConfig},
    values::{
        decimal::Decimal,
        ids::{ConfigVersion, ItemId},
        json::{Json, Object},
        notation::Notation,
    },
};

fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(Object::new(members.map(|(key, value)| (key.into(), value)).into()).unwrap_or_default())
}

impl Condition {
    /// Returns `None` if `value` does not suit the operator. An operator that takes none gets null.
    pub fn simple(field: &Field, operator: Operator, value: Json, separator: Option<&str>) -> Option<Self> {
        let json = object([
            ("field", Json::Text(field.as_str().into())),
            ("operator", Json::Text(<&str>::from(operator).into())),
            ("value", value),
            ("separator", separator.map_or(Json::Null, |separator| Json::Text(separator.into()))),
        ]);
        read_json(&json, |input| read_condition(input, 0, &Notation::default())).ok()
    }
}

impl Rule {
    /// The rule has no description, decay or group.
    pub fn new(id: ItemId, points: i32, condition: Condition) -> Self {
        Self { id, points, description: None, condition, decay: None, group: None }
    }
}

impl ScoringConfig {
    /// Returns a config with no rules, no AI and no options.
    pub fn empty(version: &ConfigVersion) -> Self {
        let number = |number| Json::Number(Decimal::from_units(number, 0));
        let json = object([
            ("version", Json::Text(version.as_str().into())),
            ("rule_weight", number(1)),
            ("ai_weight", number(0)),
            ("rules", Json::List(Vec::new())),
        ]);
        read_json(&json, Self::read).expect("every member is valid")
    }

    /// Returns the config as compact JSON, with its rules as the last member.
    pub fn to_json(&self) -> String {
        CanonicalConfig::of(self).json
    }
}
