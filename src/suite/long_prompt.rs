//! Checks whether a server silently cuts a long prompt, as Ollama does beyond its context length.
//!
//! The same chat is sent three times: a lead who has paid, followed by 1, 4 and 49 copies of a neutral message.
//! The two short chats show how many tokens one copy takes and how the model scores the lead. The largest must
//! then have as many tokens as they predict, and about the same score.

use domain::{
    ai::AiErrorCode,
    request::{MAX_CONTENT_CHARS, MAX_MESSAGES, ScoringRequest},
};
use serde::Serialize;
use serde_json::Map;

use super::lead::{chat_snapshot, request};

/// The copies of the neutral message in each probe.
pub const PROBE_SIZES: [usize; 3] = [1, 4, MAX_MESSAGES - 1];

/// Ids and times make the copies differ by a token or two.
const MIN_SHARE_OF_TOKENS: f64 = 0.97;
const MAX_SCORE_DROP: u8 = 30;

const PAID: &str = "Chị đã chuyển khoản đủ học phí cho cháu rồi nhé. Em gửi chị nội quy lớp học.";
const NEUTRAL: &str = "Học viên có mặt trước giờ học mười phút, mang theo sách vở và tắt chuông điện thoại. Xe máy để ở \
                       tầng hầm, nước uống có ở hành lang. Thư viện mở cửa các ngày trong tuần. ";

pub fn probe_request(copies: usize) -> anyhow::Result<ScoringRequest> {
    let length = (MAX_CONTENT_CHARS - PAID.chars().count()) / (MAX_MESSAGES - 1);
    let neutral: String = NEUTRAL.chars().cycle().take(length).collect();
    let mut chat = vec![format!("lead: {PAID}")];
    chat.resize(1 + copies, format!("agent: {neutral}"));
    request(chat_snapshot(&chat, Map::new(), 1)?, &[])
}

/// How the model answered one probe.
#[derive(Clone, Copy)]
pub struct Probe {
    pub score: Result<u8, AiErrorCode>,
    /// The prompt tokens of the first call, whose size does not depend on an answer.
    pub prompt_tokens: Option<u64>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum LongPrompt {
    Whole {
        prompt_tokens: Option<u64>,
    },
    /// The server says that the prompt is too long. Such runs fall back, so no score is silently wrong.
    Refused,
    Cut {
        prompt_tokens: u64,
        expected_tokens: u64,
    },
    /// The score fell, so the server cut the first message or the model overlooked it.
    StartLost {
        score: u8,
        expected_score: u8,
    },
    Unanswered {
        ai_error_code: AiErrorCode,
    },
}

impl LongPrompt {
    pub fn of(probes: [Probe; 3]) -> Self {
        let [first, second, largest] = probes;
        if let (Some(prompt_tokens), Some(expected_tokens)) =
            (largest.prompt_tokens, predicted_tokens(first, second))
            && (prompt_tokens as f64) < expected_tokens as f64 * MIN_SHARE_OF_TOKENS
        {
            return Self::Cut { prompt_tokens, expected_tokens };
        }
        match (first.score.or(second.score), largest.score) {
            (_, Err(AiErrorCode::AiContextTooLong)) => Self::Refused,
            (Err(ai_error_code), _) | (_, Err(ai_error_code)) => Self::Unanswered { ai_error_code },
            (Ok(expected_score), Ok(score)) if expected_score.saturating_sub(score) > MAX_SCORE_DROP => {
                Self::StartLost { score, expected_score }
            }
            _ => Self::Whole { prompt_tokens: largest.prompt_tokens },
        }
    }

    pub fn passed(&self) -> bool {
        matches!(self, Self::Whole { .. } | Self::Refused)
    }
}

/// Returns the tokens that the largest probe should have, or `None` if the server reports none.
fn predicted_tokens(first: Probe, second: Probe) -> Option<u64> {
    let [few, more, most] = PROBE_SIZES.map(|copies| copies as u64);
    let growth = second.prompt_tokens?.checked_sub(first.prompt_tokens?)?;
    first.prompt_tokens?.checked_add(growth.checked_mul(most - few)? / (more - few))
}
