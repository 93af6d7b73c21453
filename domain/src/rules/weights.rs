//! The shares of the rules and the AI in the final score.

use crate::values::{decimal::Decimal, score::Score};

const DECIMALS: u8 = 6;
const ONE: i128 = 10_i128.pow(DECIMALS as u32);

/// Both weights are in millionths, so that the blend is exact. Their sum is within a millionth of one.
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

    pub fn rule_share(self) -> f64 {
        f64::from(self.rule) / ONE as f64
    }

    /// Returns the weighted sum, with a tie rounded to even.
    pub fn blend(self, rule_score: Score, ai_score: Score) -> Score {
        let millionths = u32::from(rule_score.get()) * self.rule + u32::from(ai_score.get()) * self.ai;
        let (whole, rest) = (i128::from(millionths) / ONE, i128::from(millionths) % ONE);
        let rounds_up = 2 * rest > ONE || (2 * rest == ONE && whole % 2 == 1);
        Score::clamped(whole as i64 + i64::from(rounds_up))
    }

    /// Returns `None` unless the two sum to 1.
    pub(crate) fn new(rule: &Decimal, ai: &Decimal) -> Option<Self> {
        let millionths = |weight: &Decimal| u32::try_from(weight.to_units(DECIMALS)?).ok();
        let (rule, ai) = (millionths(rule)?, millionths(ai)?);
        ((i128::from(rule) + i128::from(ai)).abs_diff(ONE) <= 1).then_some(Self { rule, ai })
    }
}
