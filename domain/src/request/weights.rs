//! The shares of the rules and the AI in the final score.

use super::node::Node;
use crate::{decimal::Decimal, json::Json, score::Score};

const DECIMALS: u8 = 6;
const ONE: i128 = 10_i128.pow(DECIMALS as u32);

/// In millionths, so that the blend is exact. They sum to one, give or take a millionth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weights {
    rule: u32,
    ai: u32,
}

impl Weights {
    pub fn wants_ai(self) -> bool {
        self.ai > 0
    }

    pub fn rule(self) -> Decimal {
        Decimal::from_units(self.rule.into(), DECIMALS)
    }

    pub fn ai(self) -> Decimal {
        Decimal::from_units(self.ai.into(), DECIMALS)
    }

    /// The weighted sum, with a tie rounded to even.
    pub fn blend(self, rule_score: Score, ai_score: Score) -> Score {
        let millionths = u32::from(rule_score.get()) * self.rule + u32::from(ai_score.get()) * self.ai;
        let (whole, rest) = (i128::from(millionths) / ONE, i128::from(millionths) % ONE);
        let rounds_up = 2 * rest > ONE || (2 * rest == ONE && whole % 2 == 1);
        Score::clamped(whole as i64 + i64::from(rounds_up))
    }

    pub(super) fn read(config: &Node) -> Option<Self> {
        let (rule, ai) =
            read_weight(&config.field("rule_weight")).zip(read_weight(&config.field("ai_weight")))?;
        let sum_is_one = i128::from(rule + ai).abs_diff(ONE) <= 1;
        config.field("ai_weight").require(
            sum_is_one.then_some(Self { rule, ai }),
            "expected rule_weight and ai_weight to sum to 1",
        )
    }
}

fn read_weight(node: &Node) -> Option<u32> {
    let weight = match node.json {
        Json::Number(number) => Some(number.clone()),
        Json::Text(text) => Decimal::parse_json(text.trim()),
        _ => None,
    };
    let in_range = weight.filter(|weight| weight.signum() >= 0 && *weight <= Decimal::from_units(1, 0));
    let millionths = in_range.and_then(|weight| weight.to_units(DECIMALS)?.try_into().ok());
    node.require(millionths, "expected a number from 0 to 1")
}
