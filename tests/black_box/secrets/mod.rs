//! No secret outlives its use in memory, or reaches a log, a reply or the database.

#[cfg(target_os = "linux")]
mod memory;
mod records;

use kit::{Answer, Call};
use serde_json::json;

/// A gateway that repeats the key it refuses, in the body and in a header.
fn echo_in_an_error(call: &Call) -> Answer {
    let key = call.header("Authorization").unwrap();
    Answer::json(401, json!({"error": {"message": format!("Invalid key: {key}"), "code": key}}))
        .header("X-Key", key)
}

/// A gateway that lets the model see the key, and a model that repeats it.
fn echo_in_an_answer(call: &Call) -> Answer {
    let key = call.header("Authorization").unwrap();
    kit::MockAi::completion(json!({
        "evidence": [{"conversation_id": "c-1", "message_id": "m-1", "quote": key, "signal": "positive"}],
        "reasoning": format!("Sent with {key}."), "score": 80, "confidence_percent": 90,
    }))
}
