//! The parts that operations share.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wording::Language;

use super::generator_form;
use crate::{
    contracts::pack::component,
    http::{
        problem::ErrorCode::{self, *},
        trace::MAX_X_REQUEST_ID_CHARS,
    },
};

const COMMON_ERRORS: [ErrorCode; 5] =
    [Unauthorized, Forbidden, InternalError, StorageUnavailable, Overloaded];
/// The errors of every route that reads a body.
pub const BODY_ERRORS: [ErrorCode; 4] =
    [RequestTimeout, PayloadTooLarge, UnsupportedMediaType, ValidationFailed];

pub fn query(name: &str, mut schema: Value, description: &str) -> Value {
    generator_form::rewrite(&mut schema);
    json!({"name": name, "in": "query", "schema": schema, "description": description})
}

pub fn language() -> Value {
    query(
        "language",
        json!({"enum": Language::codes()}),
        "The language of the sentences. The default is `en`.",
    )
}

/// Adds the tracing headers, and the tag after which generators name the client's class.
pub fn with_common_parts(mut operation: Value) -> Value {
    operation["tags"] = json!(["scoring"]);
    let own = operation["parameters"].as_array().cloned().unwrap_or_default();
    let shared =
        ["XRequestId", "Traceparent"].map(|name| json!({"$ref": format!("#/components/parameters/{name}")}));
    operation["parameters"] = own.into_iter().chain(shared).collect();
    for response in operation["responses"].as_object_mut().into_iter().flat_map(|all| all.values_mut()) {
        response["headers"]["X-Request-Id"] = json!({"$ref": "#/components/headers/XRequestId"});
    }
    operation
}

/// Returns the `parameters` and the `headers` that [`with_common_parts`] refers to.
pub fn tracing_components() -> (Value, Value) {
    let text = json!({"type": "string"});
    let header =
        |name, about: &str| json!({"name": name, "in": "header", "schema": text, "description": about});
    let id =
        format!("Logged and returned, if it is at most {MAX_X_REQUEST_ID_CHARS} printable ASCII characters.");
    let parameters = json!({
        "XRequestId": header("X-Request-Id", &id),
        "Traceparent": header("traceparent", "W3C Trace Context. Its trace id is logged."),
    });
    (parameters, json!({"XRequestId": {"schema": text, "description": "The caller's, or else a new one."}}))
}

pub fn body(schema: &str, example: Value) -> Value {
    json!({"required": true, "content": {"application/json": {"schema": component(schema), "example": example}}})
}

pub fn reply(description: &str, schema: &str) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": component(schema)}}})
}

/// Adds a response for each error status: the route's `own`, and those of every authenticated route.
pub fn with_problems(mut responses: Value, own: &[ErrorCode]) -> Value {
    let mut by_status = BTreeMap::<u16, Vec<ErrorCode>>::new();
    for &code in own.iter().chain(&COMMON_ERRORS) {
        by_status.entry(code.status().0).or_default().push(code);
    }
    for (status, codes) in by_status {
        let meanings: Vec<_> = codes.iter().map(|code| format!("`{code}`: {}", code.detail())).collect();
        let mut schema = component("Problem");
        schema["properties"] = json!({"status": {"const": status}, "error_code": {"enum": codes}});
        generator_form::hide(&mut schema, &["properties"]);
        let response = &mut responses[status.to_string()];
        *response = json!({
            "description": meanings.join("\n\n"),
            "content": {"application/problem+json": {"schema": schema}},
        });
        if status == 503 {
            let seconds = json!({"required": true, "description": "Seconds.", "schema": {"type": "integer"}});
            response["headers"] = json!({"Retry-After": seconds});
        }
    }
    responses
}
