//! Checks the second pass's answer.

use serde_json::Value;

use super::{FailureCause, ModelAnswer, redact};
use crate::values::score::Score;

const MAX_REASONING_CHARS: usize = 2000;

#[derive(Debug, PartialEq)]
pub struct ScoreAnswer {
    pub score: Score,
    /// The model's own estimate, from 0 to 1.
    pub confidence: f64,
    pub reasoning: String,
}

impl ScoreAnswer {
    /// The reasoning is the only provider text that is stored, so the call's `key` is removed from it.
    pub fn read(answer: &ModelAnswer, key: Option<&[u8]>) -> Result<Self, FailureCause> {
        let answer = answer.object_with("score").ok_or(FailureCause::WrongShape)?;
        let reasoning = answer["reasoning"].as_str().ok_or(FailureCause::WrongShape)?;
        let (score, confidence) = (out_of_100(&answer["score"])?, out_of_100(&answer["confidence_percent"])?);
        Ok(Self {
            score: Score::clamped(score.round_ties_even() as i64),
            // The confidence is rounded to millionths, so that 33.3 gives 0.333 and not 0.33299999999999996.
            confidence: f64::from((confidence * 1e4).round() as u32) / 1e6,
            // The reasoning is shortened after it is redacted, because shortening first could leave half a key.
            reasoning: String::from_utf8_lossy(&redact(reasoning.as_bytes(), key.unwrap_or_default()))
                .trim()
                .chars()
                .take(MAX_REASONING_CHARS)
                .collect(),
        })
    }
}

/// Reads a number from 0 to 100, which a model may put in quotes. A fraction such as 0.85 or 1.0 is refused: the model
/// has used another scale, and taking it for 1 would be a silently wrong score.
fn out_of_100(value: &Value) -> Result<f64, FailureCause> {
    let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let number: f64 = written.trim().trim_end_matches('%').parse().map_err(|_| FailureCause::WrongShape)?;
    let is_on_scale =
        number == 0.0 || (number == 1.0 && !written.contains('.')) || (number > 1.0 && number <= 100.0);
    if is_on_scale { Ok(number) } else { Err(FailureCause::OutOfRange) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(reasoning: &str, score: Value, confidence: Value) -> Result<ScoreAnswer, FailureCause> {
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
        let out_of_range = json!([100.4, 150, -0.4, 0.85, "0.9", 1.0, "1.0", "NaN"]);
        for (values, cause) in [
            (out_of_range, FailureCause::OutOfRange),
            (json!(["high", null, true]), FailureCause::WrongShape),
        ] {
            for bad in values.as_array().unwrap() {
                assert_eq!(read("r", bad.clone(), json!(50)), Err(cause), "{bad}");
                assert_eq!(read("r", json!(50), bad.clone()), Err(cause), "{bad}");
            }
        }
    }

    #[test]
    fn reasoning_is_cut_by_characters_after_the_key_is_gone() {
        let start = "ệ".repeat(MAX_REASONING_CHARS - 5);
        let answer = read(&format!("{start}sk-0123456789"), json!(50), json!(50)).unwrap();
        assert_eq!(answer.reasoning, format!("{start}[reda"));
    }
}
