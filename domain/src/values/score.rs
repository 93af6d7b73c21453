//! The scale that every score is on.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A whole number from 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u8")]
#[schemars(extend("maximum" = 100))]
pub struct Score(u8);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a score from 0 to 100")]
pub struct ScoreOutOfRange;

impl Score {
    pub fn clamped(points: i64) -> Self {
        Self(points.clamp(0, 100) as u8)
    }

    pub fn get(self) -> u8 {
        self.0
    }
}

impl TryFrom<u8> for Score {
    type Error = ScoreOutOfRange;

    fn try_from(value: u8) -> Result<Self, ScoreOutOfRange> {
        if value <= 100 { Ok(Self(value)) } else { Err(ScoreOutOfRange) }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
