//! What the tests of this crate share.

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub const CAPTURED_AT: &str = "2026-09-30T08:00:00Z";

/// The same cases on every run.
pub fn seeded() -> Config {
    Config { cases: 100, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() }
}

/// A rules-only `scoring_config` with these members.
pub fn config(mut members: Value) -> Value {
    for (key, default) in
        [("version", json!("v")), ("rule_weight", json!(1)), ("ai_weight", json!(0)), ("rules", json!([]))]
    {
        members.as_object_mut().unwrap().entry(key).or_insert(default);
    }
    members
}
