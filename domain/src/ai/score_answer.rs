//! Checks the second pass's answer.

use serde_json::Value;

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

impl ScoreAnswer {
    /// The reasoning is the only provider text that is stored, so the call's `key` is removed from it.
    pub fn read(ModelAnswer(answer): &ModelAnswer, key: Option<&[u8]>) -> Result<Self, AiErrorCode> {
        let (Some(reasoning), Some(score), Some(confidence)) = (
            answer["reasoning"].as_str(),
            out_of_100(&answer["score"]),
            out_of_100(&answer["confidence_percent"]),
        ) else {
            return Err(AiErrorCode::AiInvalidResponse);
        };
        Ok(Self {
            score: Score::clamped(score.round_ties_even() as i64),
            // Rounded to millionths, so that 33.3 gives 0.333 and not 0.33299999999999996.
            confidence: f64::from((confidence * 1e4).round() as u32) / 1e6,
            // Shortened after redacting, because shortening first could leave half a key.
            reasoning: redact(reasoning, key).trim().chars().take(MAX_REASONING_CHARS).collect(),
        })
    }
}

/// Reads a number from 0 to 100, which a model may put in quotes. A fraction such as 0.85 is refused: the model
/// has used another scale, and rounding it to 1 would be a silently wrong score.
fn out_of_100(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().trim_end_matches('%').parse().ok())?;
    (number == 0.0 || (1.0..=100.0).contains(&number)).then_some(number)
}

fn redact(text: &str, key: Option<&[u8]>) -> String {
    match key.filter(|key| key.len() >= MIN_SECRET_BYTES) {
        Some(key) => text.replace(&*String::from_utf8_lossy(key), "[redacted]"),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(reasoning: &str, score: Value, confidence: Value) -> Result<ScoreAnswer, AiErrorCode> {
        let answer =
            json!({"reasoning": reasoning, "score": score, "confidence_percent": confidence, "extra": 1});
        ScoreAnswer::read(&ModelAnswer(answer), Some(b"sk-0123456789"))
    }

    #[test]
    fn a_fractional_score_is_rounded() {
        let answer = read("r", json!(84.6), json!(33.3)).unwrap();
        assert_eq!((answer.score.get(), answer.confidence), (85, 0.333));
    }

    #[test]
    fn a_number_in_quotes_and_both_ends_of_the_scale_are_read() {
        for (given, expected) in
            [(json!(" 80"), 80), (json!("80%"), 80), (json!(0), 0), (json!(1), 1), (json!(100), 100)]
        {
            let answer = read("r", given.clone(), given).unwrap();
            assert_eq!((answer.score.get(), answer.confidence), (expected, f64::from(expected) / 100.0));
        }
    }

    #[test]
    fn anything_but_a_number_in_range_is_invalid() {
        for bad in [
            json!(100.4),
            json!(-0.4),
            json!(0.85),
            json!("0.9"),
            json!("high"),
            json!("NaN"),
            json!(null),
            json!(true),
        ] {
            assert_eq!(read("r", bad.clone(), json!(50)), Err(AiErrorCode::AiInvalidResponse), "{bad}");
            assert_eq!(read("r", json!(50), bad.clone()), Err(AiErrorCode::AiInvalidResponse), "{bad}");
        }
    }

    #[test]
    fn reasoning_is_cut_by_characters_after_the_key_is_gone() {
        let start = "ệ".repeat(MAX_REASONING_CHARS - 5);
        let answer = read(&format!("{start}sk-0123456789"), json!(1), json!(1)).unwrap();
        assert_eq!(answer.reasoning, format!("{start}[reda"));
    }
}
