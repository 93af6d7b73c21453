//! The parser and the schemas are both written by hand. These tests fail when one has a field that the other lacks.

use std::collections::BTreeSet;

use domain::{
    request::{FieldError, ScoringRequest},
    rules::Operator,
};
use serde_json::{Value, json};
use strum::VariantNames;

use crate::contracts::openapi;

/// A valid request with one of each kind of object.
fn request() -> Value {
    let mut request: Value = include_str!("../../../examples/request.json").parse().unwrap();
    request["snapshot"]["activity"] = json!({});
    request["scoring_config"]["groups"] = json!([{"id": "g"}]);
    request["scoring_config"]["rules"] = json!([{
        "id": "r", "points": 1, "decay": {"field": "lead_profile.at", "half_life_days": 1},
        "all": [{"field": "lead_profile.x", "operator": "exists"}],
    }]);
    request
}

fn faults(request: &Value) -> Vec<FieldError> {
    ScoringRequest::parse(request.to_string().as_bytes()).err().unwrap_or_default()
}

/// Follows references, and passes over the null of an optional field.
fn resolve<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    match (schema["$ref"].as_str(), schema["anyOf"].get(0)) {
        (Some(reference), _) => resolve(document, document.pointer(&reference[1..]).unwrap()),
        (_, Some(first)) if schema.get("properties").is_none() => resolve(document, first),
        _ => schema,
    }
}

/// Returns the pointer and the schema of each object in `value`, apart from the profile, which may hold anything.
fn objects<'a>(
    document: &'a Value,
    schema: &'a Value,
    value: &Value,
    pointer: String,
) -> Vec<(String, &'a Value)> {
    let schema = resolve(document, schema);
    match value {
        Value::Array(items) => objects(document, &schema["items"], &items[0], pointer + "/0"),
        Value::Object(members) if !pointer.ends_with("/lead_profile") => {
            let below = (members.iter()).flat_map(|(key, member)| {
                objects(document, &schema["properties"][key], member, format!("{pointer}/{key}"))
            });
            below.chain([(pointer.clone(), schema)]).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_parser_and_the_schema_know_and_require_the_same_fields() {
    let document = json!(openapi());
    let objects =
        objects(&document, &document["components"]["schemas"]["ScoringRequest"], &request(), String::new());
    assert_eq!((objects.len(), faults(&request())), (10, vec![]));

    for (pointer, schema) in objects {
        let faults_with = |key: &str, value: Value| {
            let mut request = request();
            request.pointer_mut(&pointer).unwrap()[key] = value;
            faults(&request)
        };
        // The parser lists the fields that it knows when it refuses another.
        let refusal = faults_with("unknown", json!(1)).remove(0).detail;
        let known: BTreeSet<&str> = refusal.split_once("one of ").unwrap().1.split(", ").collect();
        let described: BTreeSet<&str> =
            schema["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(known, described, "at {pointer:?}");

        for key in known {
            assert!(!faults_with(key, json!([[{}]])).is_empty(), "the parser never reads {pointer}/{key}");
            // Which of these a condition needs depends on its kind.
            if !["all", "field", "operator"].contains(&key) || pointer.ends_with("/decay") {
                let is_required =
                    schema["required"].as_array().is_some_and(|names| names.contains(&json!(key)));
                assert_eq!(!faults_with(key, Value::Null).is_empty(), is_required, "{pointer}/{key}");
            }
        }
    }
}

#[test]
fn the_schema_says_which_value_each_operator_takes() {
    let comparison = super::comparison().to_string();
    for operator in Operator::VARIANTS {
        assert!(comparison.contains(&format!("\"{operator}\"")), "{operator}");
    }
}
