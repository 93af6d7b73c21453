mod compiled;
mod fingerprint;
mod limits;
mod study;
mod validation;

use serde_json::{Value, json};

use super::*;
use crate::testing::{self, example, merged, parse, with};

const MESSAGE: &str = "/snapshot/conversations/0/messages/0";
const RULE: &str = "/scoring_config/rules/0";

/// Where the faults of `body` are.
fn faults(body: &Value) -> Vec<String> {
    parse(body).err().unwrap_or_default().into_iter().map(|error| error.pointer).collect()
}

/// The example with one rule, made of `condition`.
fn with_condition(condition: Value) -> Value {
    with(example(), "/scoring_config/rules", json!([merged(json!({"id": "r", "points": 1}), condition)]))
}
