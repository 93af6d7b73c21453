//! A stand-in for an OpenAI-compatible provider.

use std::{ops::Deref, time::Duration};

use serde_json::json;

use super::{Answer, Call, MockServer};

/// Answers both passes about [`crate::Request`] sensibly, until scripted otherwise.
pub struct MockAi(MockServer);

impl MockAi {
    pub const SCORE: u64 = 80;
    pub const CONFIDENCE_PERCENT: u64 = 90;
    pub const REASONING: &str = "Khách hỏi giá và sẵn sàng ghi danh.";
    /// A quote that is part of [`crate::Request::LEAD_TEXT`].
    pub const QUOTE: &str = "tôi đăng ký luôn";
    /// The token counts that the mock reports for each call.
    pub const PROMPT_TOKENS: u64 = 100;
    pub const COMPLETION_TOKENS: u64 = 20;

    pub fn start() -> Self {
        Self(MockServer::start(Self::sensible))
    }

    /// The base URL.
    pub fn url(&self) -> String {
        format!("{}/v1", self.origin())
    }

    /// Answers sensibly, but takes `delay` over each call.
    pub fn delay(&self, delay: Duration) {
        self.answer_with(move |call| Self::sensible(call).after(delay));
    }

    /// The default answer to either pass.
    pub fn sensible(call: &Call) -> Answer {
        let content = if call.is_score_pass() {
            json!({"reasoning": Self::REASONING, "score": Self::SCORE, "confidence_percent": Self::CONFIDENCE_PERCENT})
        } else {
            json!({"evidence": [
                {"conversation_id": "c-1", "message_id": "m-1", "quote": Self::QUOTE, "signal": "positive"},
            ]})
        };
        Self::completion(content)
    }

    /// A well-formed reply in which the model says `content`: text, or a JSON value.
    pub fn completion(content: impl ToString) -> Answer {
        let message = json!({"role": "assistant", "content": content.to_string()});
        let body = json!({
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": Self::PROMPT_TOKENS, "completion_tokens": Self::COMPLETION_TOKENS},
        });
        Answer::json(200, body)
    }
}

impl Deref for MockAi {
    type Target = MockServer;

    fn deref(&self) -> &MockServer {
        &self.0
    }
}

impl Call {
    /// Whether this asks for the score (the second pass) and not for evidence.
    pub fn is_score_pass(&self) -> bool {
        crate::contains(&self.body, "confidence_percent")
    }
}
