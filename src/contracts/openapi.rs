//! The OpenAPI 3.1 description of the HTTP API.

use std::collections::BTreeMap;

use domain::{
    listing::{DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE},
    request::preview::Preview,
    run::{RunDetail, RunPage, RunSummary},
    verify::{MAX_BODY_BYTES as MAX_EVENT_BYTES, TOLERANCE},
    webhook::{ATTEMPTS, body::Notification, signature::notification},
};
use serde_json::{Value, json};

use super::{
    example,
    pack::{component, schema_settings},
    request_schema::{self, text_id},
};
use crate::http::problem::{ErrorCode, ErrorCode::*, Problem};

/// The version of the pack, which is not that of the program or of the routes' prefix.
pub const API_VERSION: &str = "2.0.0";

const OF_EVERY_ROUTE: [ErrorCode; 4] = [Unauthorized, Forbidden, InternalError, StorageUnavailable];
const OF_A_BODY: [ErrorCode; 4] = [RequestTimeout, PayloadTooLarge, ValidationFailed, Overloaded];

pub fn openapi() -> Value {
    let example: Value = serde_json::from_str(example::REQUEST).expect("the example request is JSON");
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "leadscore",
            "version": API_VERSION,
            "description": "Scores a lead by rules and AI, and reports the end of each run by signed webhook. \
                            Replies may gain fields. A character is a Unicode scalar value. An unknown route is \
                            404 `not_found`, and an unknown method 405 `method_not_allowed`.",
            "license": {"name": "MIT OR Apache-2.0", "identifier": "MIT OR Apache-2.0"},
        },
        "servers": [{"url": "/"}],
        "security": [{"appKey": []}],
        "paths": {
            "/v1/lead-scoring/runs": {"post": create_run(&example), "get": list_runs()},
            "/v1/lead-scoring/runs/{run_id}": {"get": get_run()},
            "/v1/lead-scoring/preview": {"post": preview(&example)},
            "/healthz": {"get": probe("health", "The process and its actors are alive")},
            "/readyz": {"get": probe("readiness", "The database answers, and the node is not draining")},
        },
        "webhooks": {"notification": {"post": notification()}},
        "components": {
            "securitySchemes": {
                "appKey": {"type": "http", "scheme": "bearer", "description": "From `leadscore create-app`."},
            },
            "schemas": schemas(),
        },
    })
}

fn schemas() -> Value {
    let settings =
        schema_settings().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut generator = settings.into_generator();
    generator.subschema_for::<RunSummary>();
    generator.subschema_for::<RunDetail>();
    generator.subschema_for::<RunPage>();
    generator.subschema_for::<Preview>();
    generator.subschema_for::<Problem>();
    generator.subschema_for::<Notification>();
    let requests = request_schema::components().map(|(name, schema)| (name.to_owned(), schema));
    generator.take_definitions(true).into_iter().chain(requests).collect()
}

fn create_run(example: &Value) -> Value {
    let mut accepted = reply("The run is stored and will be scored.", "RunSummary");
    accepted["headers"] = json!({"Location": {"required": true, "schema": {"type": "string"}}});
    accepted["links"] =
        json!({"run": {"operationId": "getRun", "parameters": {"run_id": "$response.body#/run_id"}}});
    let replayed = reply("This request was already admitted: its run as it is now.", "RunSummary");
    let own = [IdempotencyConflict, CallbackUnavailable, SchedulingFailed];
    json!({
        "operationId": "createRun",
        "summary": "Score a lead",
        "description": "A timeout or a 503 can follow a commit: retry with the same `request_id` and body.",
        "parameters": [
            {
                "name": "Idempotency-Key", "in": "header", "required": true,
                "description": "The same UUID as `request_id`. It may be upper case or quoted.",
                "schema": {"type": "string"}, "example": example["request_id"],
            },
            {
                "name": "X-Tenant-VKey", "in": "header", "schema": {"type": "string"},
                "description": "The caller's own key for AIHub. Never stored. Blank counts as absent.",
            },
        ],
        "requestBody": body("ScoringRequest", example.clone()),
        "responses": with_problems(json!({"200": replayed, "202": accepted}), &[&OF_A_BODY[..], &own].concat()),
    })
}

fn list_runs() -> Value {
    let query =
        |name, schema, about| json!({"name": name, "in": "query", "schema": schema, "description": about});
    let limit =
        json!({"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": DEFAULT_PAGE_SIZE});
    json!({
        "operationId": "listRuns",
        "summary": "List the app's runs, oldest first",
        "description": "For catching up. It is no change feed: start a minute before the oldest unresolved request. \
                        An unknown or repeated parameter is refused.",
        "parameters": [
            query("account_id", text_id(), "Only this account's runs."),
            query("request_id", component("RequestId"), "Only runs of this request."),
            query("subject_ref", text_id(), "Only this lead's runs."),
            query("status", component("RunStatus"), "Only runs in this status."),
            query("degraded", json!({"type": "boolean"}), "Only completed runs that did, or did not, fall back."),
            query("created_after", json!({"type": "string", "format": "date-time"}), "Only runs created later."),
            query("cursor", json!({"type": "string"}), "The `next_cursor` of the page before."),
            query("limit", limit, "The size of a page."),
        ],
        "responses": with_problems(json!({"200": reply("One page.", "RunPage")}), &[ValidationFailed]),
    })
}

fn get_run() -> Value {
    json!({
        "operationId": "getRun",
        "summary": "Read a run and its result",
        "description": "Another app's run, an unknown id and a malformed id get the same 404.",
        "parameters": [{"name": "run_id", "in": "path", "required": true, "schema": component("RunId")}],
        "responses": with_problems(json!({"200": reply("The run as it is now.", "RunDetail")}), &[RunNotFound]),
    })
}

fn preview(example: &Value) -> Value {
    let example = json!({"snapshot": example["snapshot"], "scoring_config": example["scoring_config"]});
    json!({
        "operationId": "previewRules",
        "summary": "Try rules on a lead, storing and calling nothing",
        "requestBody": body("PreviewRequest", example),
        "responses": with_problems(json!({"200": reply("The rule score, explained.", "Preview")}), &OF_A_BODY),
    })
}

fn probe(id: &str, summary: &str) -> Value {
    let schema =
        json!({"type": "object", "required": ["status"], "properties": {"status": {"type": "string"}}});
    let reply = |description| json!({"description": description, "content": {"application/json": {"schema": schema}}});
    let responses = json!({"200": reply("Yes."), "503": reply("No, and `status` says why.")});
    json!({"operationId": id, "summary": summary, "security": [], "responses": responses})
}

fn notification() -> Value {
    json!({
        "operationId": "notifyRunEnded",
        "summary": "A run has ended",
        "description": format!(
            "Sent at least once, in at most {MAX_EVENT_BYTES} bytes. Verify the raw bytes before parsing them. \
             An app mapped to `terminal-event` gets the event of the lead-scoring-webhook pack instead."
        ),
        "security": [],
        "parameters": [
            {
                "name": notification::TIMESTAMP, "in": "header", "required": true,
                "description": format!("The time of this attempt. Allow {} s either way.", TOLERANCE.as_secs()),
                "schema": {"type": "string", "format": "date-time"},
            },
            {
                "name": notification::SIGNATURE, "in": "header", "required": true,
                "description": "The HMAC-SHA256 of `<timestamp>.<raw body>`.",
                "schema": {"type": "string", "pattern": "^sha256=[0-9a-f]{64}$"},
            },
        ],
        "requestBody": {"required": true, "content": {"application/json": {"schema": component("Notification")}}},
        "responses": {
            "2XX": {"description": "Delivered."},
            "default": {"description": format!("Tried again, up to {ATTEMPTS} attempts in all.")},
        },
    })
}

fn body(schema: &str, example: Value) -> Value {
    json!({"required": true, "content": {"application/json": {"schema": component(schema), "example": example}}})
}

fn reply(description: &str, schema: &str) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": component(schema)}}})
}

/// Adds a response for each status that an authenticated route with these errors of its own can give.
fn with_problems(mut responses: Value, own: &[ErrorCode]) -> Value {
    let mut by_status = BTreeMap::<u16, Vec<ErrorCode>>::new();
    for &code in own.iter().chain(&OF_EVERY_ROUTE) {
        by_status.entry(code.status().0).or_default().push(code);
    }
    for (status, codes) in by_status {
        let meanings: Vec<_> = codes.iter().map(|code| format!("`{code}`: {}", code.detail())).collect();
        let narrowed = json!({"properties": {"status": {"const": status}, "error_code": {"enum": codes}}});
        let response = &mut responses[status.to_string()];
        *response = json!({
            "description": meanings.join("\n\n"),
            "content": {"application/problem+json": {"schema": {"allOf": [component("Problem"), narrowed]}}},
        });
        if status == 503 {
            let seconds = json!({"required": true, "description": "Seconds.", "schema": {"type": "integer"}});
            response["headers"] = json!({"Retry-After": seconds});
        }
    }
    responses
}
