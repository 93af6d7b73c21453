//! Builders that the tests of this crate share.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::request::{FieldError, ScoringRequest};

pub const CAPTURED_AT: &str = "2026-09-30T08:00:00Z";
pub const EXAMPLE: &str = include_str!("../../examples/request.json");

/// Makes a property test try the same cases on every run.
pub fn seeded() -> Config {
    Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Text made of the pieces that folding and `mentions` treat specially, mixed with any character at all.
pub fn untidy_text() -> impl Strategy<Value = String> {
    const PIECES: &str = "g|q|í|ụ|ó|a|y|ê|Đ|Σ|İ|\u{301}|\u{323}|\u{1100}|\u{1161}| | | |\r\n|\u{a0}|\u{200b}|\u{fe0f}|\
        &|amp|Amp|#32|nbsp|;|；|ｇ|𝐚|’|…|,|.|-|5|không|ko|có|muốn|don't|hp|aaa|😀";
    let piece = select(PIECES.split('|').map(str::to_owned).collect::<Vec<_>>());
    vec(prop_oneof![9 => piece, 1 => any::<char>().prop_map(String::from)], 0..12).prop_map(|it| it.concat())
}

/// Returns `base` with the members of `changes` added or replaced.
pub fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
    base
}

pub fn config(changes: Value) -> Value {
    merged(json!({"version": "v", "rule_weight": 1, "ai_weight": 0, "rules": []}), changes)
}

/// A request without conversations.
pub fn request(profile: Value, config_changes: Value) -> Value {
    json!({
        "request_id": "7b0c2f0e-5d1a-4c63-9a52-0c8f6f3b9e11",
        "account_id": "42",
        "subject_ref": "L",
        "snapshot": {"captured_at": CAPTURED_AT, "lead_profile": merged(json!({"ems_lead_id": "L"}), profile)},
        "scoring_config": config(config_changes),
    })
}

pub fn example() -> Value {
    serde_json::from_str(EXAMPLE).unwrap()
}

/// Returns `body` with `value` at `pointer`, whose last key may be new.
pub fn with(mut body: Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match body.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = value.into(),
        object => object[key] = value.into(),
    }
    body
}

pub fn parse(body: &Value) -> Result<ScoringRequest, Vec<FieldError>> {
    ScoringRequest::parse(body.to_string().as_bytes())
}
