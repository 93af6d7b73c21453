//! The operations of the API.

use serde_json::{Value, json};

use super::parts::{BODY_ERRORS, body, language, query, reply, with_problems};
use crate::{
    contracts::{pack::component, request_schema::text_id},
    http::{
        parameters::{DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE},
        problem::ErrorCode::*,
    },
};

pub fn create_run(example: &Value) -> Value {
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
            {
                "name": "Leadscore-Priority", "in": "header", "schema": {"type": "string", "enum": ["normal", "bulk"]},
                "description": "A bulk run yields to normal ones. It is not part of the fingerprint.",
            },
        ],
        "requestBody": body("ScoringRequest", example.clone()),
        "responses": with_problems(json!({"200": replayed, "202": accepted}), &[&BODY_ERRORS[..], &own].concat()),
    })
}

fn page_size() -> Value {
    json!({"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": DEFAULT_PAGE_SIZE})
}

pub fn list_runs() -> Value {
    json!({
        "operationId": "listRuns",
        "summary": "List the app's runs",
        "description": "It is not a feed of changes: to catch up, start a minute before the oldest unresolved request. \
                        An unknown or repeated parameter is refused.",
        "parameters": [
            query("account_id", text_id(), "Only this account's runs."),
            query("request_id", component("RequestId"), "Only runs of this request."),
            query("subject_ref", text_id(), "Only this lead's runs."),
            query("status", component("RunStatus"), "Only runs in this status."),
            query("degraded", json!({"type": "boolean"}), "Only completed runs that did, or did not, fall back."),
            query("created_after", json!({"type": "string", "format": "date-time"}), "Only runs created later."),
            query("order", json!({"enum": ["oldest", "newest"]}), "Which runs come first. The default is the oldest."),
            query("include", json!({"enum": ["result"]}), "Adds the fields that reading a run gives."),
            query("cursor", json!({"type": "string"}), "The `next_cursor` of the page before."),
            query("limit", page_size(), "The most runs on a page."),
        ],
        "responses": with_problems(json!({"200": reply("One page.", "RunPage")}), &[ValidationFailed]),
    })
}

pub fn get_run() -> Value {
    json!({
        "operationId": "getRun",
        "summary": "Read a run and its result",
        "description": "Another app's run, an unknown id and a malformed id get the same 404.",
        "parameters": [{"name": "run_id", "in": "path", "required": true, "schema": component("RunId")}],
        "responses": with_problems(json!({"200": reply("The run as it is now.", "RunDetail")}), &[RunNotFound]),
    })
}

pub fn explain_run() -> Value {
    let against = "`previous` for the lead's last completed run before this one, or the id of any of its completed runs.";
    json!({
        "operationId": "explainRun",
        "summary": "See why a run got its score, and why it changed",
        "description": "Evaluates the stored request again. It calls no provider.",
        "parameters": [
            {"name": "run_id", "in": "path", "required": true, "schema": component("RunId")},
            query("against", json!({"type": "string"}), against),
            language(),
        ],
        "responses": with_problems(json!({"200": reply("The score, explained.", "Explanation")}), &[RunNotFound, ValidationFailed]),
    })
}

pub fn list_usage() -> Value {
    let day = || json!({"type": "string", "format": "date"});
    json!({
        "operationId": "listUsage",
        "summary": "Read daily totals of runs and tokens",
        "description": "The totals outlive retention and a lead's erasure. An unknown or repeated parameter is refused.",
        "parameters": [
            query("from", day(), "The first UTC day. The default is 30 days before `to`."),
            query("to", day(), "The last UTC day. The default is today."),
            query("account_id", text_id(), "Only this account's totals."),
            query("cursor", json!({"type": "string"}), "The `next_cursor` of the page before."),
            query("limit", page_size(), "The most rows on a page."),
        ],
        "responses": with_problems(json!({"200": reply("One page.", "UsagePage")}), &[ValidationFailed]),
    })
}

pub fn erase_runs() -> Value {
    json!({
        "operationId": "eraseRuns",
        "summary": "Erase a lead's or an account's runs",
        "description": "Needs the app's `erasure` permission too. Repeat it until `more` is false. Delete your own \
                        stored requests first: posting one of them again stores the lead anew.",
        "requestBody": body("ErasureRequest", json!({"account_id": "42", "subject_ref": "L-1001"})),
        "responses": with_problems(json!({"200": reply("What this call erased.", "ErasureResult")}), &BODY_ERRORS),
    })
}

pub fn erasure_request() -> Value {
    let before = json!({
        "type": "string",
        "format": "date-time",
        "description": "Only the runs whose `created_at` is before this time are erased. The usage totals then stay.",
    });
    json!({
        "type": "object",
        "description": "Without `subject_ref`, the whole account is erased. No field may be null.",
        "required": ["account_id"],
        "properties": {"account_id": text_id(), "subject_ref": text_id(), "before": before},
        "additionalProperties": false,
    })
}

pub fn preview(example: &Value) -> Value {
    let example = json!({"snapshot": example["snapshot"], "scoring_config": example["scoring_config"]});
    json!({
        "operationId": "previewRules",
        "summary": "Try rules on a lead, storing and calling nothing",
        "parameters": [language()],
        "requestBody": body("PreviewRequest", example),
        "responses": with_problems(json!({"200": reply("The rule score, explained.", "Preview")}), &BODY_ERRORS),
    })
}

pub fn probe(id: &str, summary: &str) -> Value {
    let schema =
        json!({"type": "object", "required": ["status"], "properties": {"status": {"type": "string"}}});
    let reply = |description| json!({"description": description, "content": {"application/json": {"schema": schema}}});
    let responses = json!({"200": reply("Yes."), "503": reply("No, and `status` says why.")});
    json!({"operationId": id, "summary": summary, "security": [], "responses": responses})
}
