//! Requests to score.

use serde_json::{Value, json};

/// A valid request about a made-up lead, with a fresh `request_id`.
#[derive(Clone, Debug)]
pub struct Request(Value);

impl Request {
    pub const ACCOUNT: &str = "42";
    pub const SUBJECT: &str = "L-1001";
    pub const CAPTURED_AT: &str = "2026-09-30T08:00:00Z";
    /// What the lead wrote in message `m-1` of conversation `c-1`.
    pub const LEAD_TEXT: &str = "Học phí khóa IELTS là bao nhiêu? Nếu ổn thì tôi đăng ký luôn.";
    pub const RULE_SCORE: u64 = 40;
    /// The blend of [`Self::RULE_SCORE`] and [`crate::MockAi::SCORE`].
    pub const HYBRID_SCORE: u64 = 60;

    pub fn rules_only() -> Self {
        Self(json!({
            "request_id": crate::uuid(),
            "account_id": Self::ACCOUNT,
            "subject_ref": Self::SUBJECT,
            "snapshot": {
                "captured_at": Self::CAPTURED_AT,
                "lead_profile": {"ems_lead_id": Self::SUBJECT, "name": "Nguyễn Văn Mẫu", "phone": "0900000001"},
                "conversations": [{"id": "c-1", "channel": "zalo", "messages": [
                    {"id": "m-1", "sender": "lead", "sent_at": "2026-09-29T11:02:00Z", "content": Self::LEAD_TEXT},
                    {"id": "m-2", "sender": "agent", "sent_at": "2026-09-29T11:05:00Z", "content": "Dạ 11 triệu ạ."},
                ]}],
            },
            "scoring_config": {"version": "v1", "rule_weight": 1, "ai_weight": 0, "rules": [
                {"id": "has-phone", "field": "lead_profile.phone", "operator": "exists", "points": 10},
                {"id": "has-email", "field": "lead_profile.email", "operator": "exists", "points": 5},
                {
                    "id": "asked-price", "field": "activity.lead_text", "operator": "contains", "value": "học phí",
                    "points": 30, "description": "Khách chủ động hỏi giá",
                },
            ]},
        }))
    }

    /// Returns a request that is scored half by rules and half by AI.
    pub fn ai() -> Self {
        Self::rules_only().with("/scoring_config/rule_weight", 0.5).with("/scoring_config/ai_weight", 0.5)
    }

    pub fn account(self, account_id: &str) -> Self {
        self.with("/account_id", account_id)
    }

    pub fn subject(self, subject_ref: &str) -> Self {
        self.with("/subject_ref", subject_ref).profile("ems_lead_id", subject_ref)
    }

    /// Sets a field of `lead_profile`.
    pub fn profile(self, field: &str, value: impl Into<Value>) -> Self {
        self.with(&format!("/snapshot/lead_profile/{field}"), value)
    }

    /// Sets, or adds to its object, the value at a JSON pointer.
    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, key) = pointer.rsplit_once('/').expect("a JSON pointer");
        match self.0.pointer_mut(parent).expect("a pointer into the request") {
            Value::Array(items) => items[key.parse::<usize>().expect("an index")] = value.into(),
            object => object[key] = value.into(),
        }
        self
    }

    pub fn id(&self) -> &str {
        self.0["request_id"].as_str().expect("a request_id")
    }

    pub fn json(&self) -> Value {
        self.0.clone()
    }

    pub fn body(&self) -> String {
        self.0.to_string()
    }
}

impl From<Value> for Request {
    fn from(body: Value) -> Self {
        Self(body)
    }
}
