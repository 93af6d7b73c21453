//! Checks the second pass's answer.

use serde::Deserialize;

use super::{AiErrorCode, ModelAnswer};
use crate::values::score::Score;

const MAX_REASONING_CHARS: usize = 2000;

/// A shorter key is a placeholder for a local server, such as `none`. Redacting it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 8;

#[derive(Debug, PartialEq)]
pub struct ScoreAnswer {
    pub score: Score,
    /// From 0 to 1.
    pub confidence: f64,
    pub reasoning: String,
}

#[derive(Deserialize)]
struct Claimed<'a> {
    reasoning: &'a str,
    score: f64,
    confidence_percent: f64,
}

impl ScoreAnswer {
    /// The reasoning is the only text of a provider's that is stored, so the call's `key` is taken out of it.
    pub fn read(answer: &ModelAnswer, key: Option<&[u8]>) -> Result<Self, AiErrorCode> {
        let in_range = |number| (0.0..=100.0).contains(&number);
        let claimed = Claimed::deserialize(&answer.0)
            .ok()
            .filter(|claimed| in_range(claimed.score) && in_range(claimed.confidence_percent))
            .ok_or(AiErrorCode::AiInvalidResponse)?;
        Ok(Self {
            score: Score::clamped(claimed.score.round_ties_even() as i64),
            // Through whole millionths, so that 33.3 gives 0.333 and not 0.33299999999999996.
            confidence: f64::from((claimed.confidence_percent * 1e4).round() as u32) / 1e6,
            // Cut last, or the cut could leave half a key.
            reasoning: redact(claimed.reasoning, key).trim().chars().take(MAX_REASONING_CHARS).collect(),
        })
    }
}

fn redact(text: &str, key: Option<&[u8]>) -> String {
    match key.filter(|key| key.len() >= MIN_SECRET_BYTES) {
        Some(key) => text.replace(&*String::from_utf8_lossy(key), "[redacted]"),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(reasoning: &str, score: Value, confidence: Value) -> Result<ScoreAnswer, AiErrorCode> {
        let answer =
            json!({"reasoning": reasoning, "score": score, "confidence_percent": confidence, "extra": 1});
        ScoreAnswer::read(&ModelAnswer(answer), Some(b"sk-0123456789"))
    }

    #[test]
    fn a_fractional_score_is_rounded() {
        let verdict = read("r", json!(84.6), json!(33.3)).unwrap();
        assert_eq!((verdict.score.get(), verdict.confidence), (85, 0.333));
    }

    #[test]
    fn anything_but_a_number_in_range_is_invalid() {
        for bad in [json!(100.4), json!(-0.4), json!("85"), json!(null), json!(true)] {
            assert_eq!(read("r", bad.clone(), json!(50)), Err(AiErrorCode::AiInvalidResponse), "{bad}");
            assert_eq!(read("r", json!(50), bad.clone()), Err(AiErrorCode::AiInvalidResponse), "{bad}");
        }
    }

    #[test]
    fn reasoning_is_cut_by_characters_after_the_key_is_gone() {
        let start = "ệ".repeat(MAX_REASONING_CHARS - 5);
        let verdict = read(&format!("{start}sk-0123456789"), json!(1), json!(1)).unwrap();
        assert_eq!(verdict.reasoning, format!("{start}[reda"));
    }
}
