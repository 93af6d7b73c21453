mod catalogues;
mod phrases;
mod preview;
mod summary;
mod unreadable;

use domain::request::{FieldError, ScoringRequest};
use serde_json::{Value, json};

use crate::{Language, Preview};

fn in_both<T>(say: impl Fn(Language) -> T) -> [T; 2] {
    ["en", "vi"].map(|code| say(code.parse().unwrap()))
}

fn example() -> Value {
    include_str!("../../../examples/request.json").parse().unwrap()
}

/// Adds or replaces the members of `changes`.
fn merge(base: &mut Value, changes: Value) {
    base.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
}

/// Returns the example with one rule, made of `condition`.
fn with_rule(mut condition: Value) -> Value {
    merge(&mut condition, json!({"id": "r", "points": 1}));
    let mut request = example();
    request["scoring_config"]["rules"] = json!([condition]);
    request
}

fn previewed(request: &Value, language: Language) -> Result<Value, Vec<FieldError>> {
    let body = json!({"snapshot": request["snapshot"], "scoring_config": request["scoring_config"]});
    Preview::of_body(body.to_string().as_bytes(), language).map(|preview| json!(preview))
}

fn parse(request: &Value) -> ScoringRequest {
    ScoringRequest::parse(request.to_string().as_bytes()).unwrap()
}
