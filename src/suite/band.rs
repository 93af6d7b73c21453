//! The bands of the rubric in `domain/prompts/score.md`.

use std::{fmt, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Band {
    #[serde(rename = "0-19", alias = "0–19")]
    NoBuyer,
    #[serde(rename = "20-39", alias = "20–39")]
    Vague,
    #[serde(rename = "40-64", alias = "40–64")]
    Interested,
    #[serde(rename = "65-84", alias = "65–84")]
    NextStepAgreed,
    #[serde(rename = "85-100", alias = "85–100")]
    Buying,
}

impl Band {
    pub fn scores(self) -> RangeInclusive<u8> {
        match self {
            Self::NoBuyer => 0..=19,
            Self::Vague => 20..=39,
            Self::Interested => 40..=64,
            Self::NextStepAgreed => 65..=84,
            Self::Buying => 85..=100,
        }
    }
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}-{}", self.scores().start(), self.scores().end()))
    }
}
