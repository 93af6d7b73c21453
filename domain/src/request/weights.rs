//! Parsing `rule_weight` and `ai_weight`.

use super::{Fault, input::Input};
use crate::{
    rules::Weights,
    values::{decimal::Decimal, json::Json},
};

impl Weights {
    pub(super) fn read(config: &Input) -> Option<Self> {
        let (rule, ai) =
            read_weight(&config.field("rule_weight")).zip(read_weight(&config.field("ai_weight")))?;
        config.field("ai_weight").require(
            Self::new(&rule, &ai),
            Fault::WeightsDoNotSum,
            "expected rule_weight and ai_weight to sum to 1",
        )
    }
}

fn read_weight(input: &Input) -> Option<Decimal> {
    let weight = match input.json {
        Json::Number(number) => Some(number.clone()),
        Json::Text(text) => Decimal::parse_json(text.trim()),
        _ => None,
    };
    let in_range = weight.filter(|weight| weight.signum() >= 0 && *weight <= Decimal::from_units(1, 0));
    input.require(in_range, Fault::InvalidNumber, "expected a number from 0 to 1")
}
