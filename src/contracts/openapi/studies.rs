//! The operations of studies, and the schemas of their requests.

use domain::request::{
    MAX_BODY_BYTES, MAX_MESSAGE_AGE_DAYS,
    study::{DEFAULT_JUDGE_AFTER_HOURS, LeadOutcome, MAX_JUDGE_AFTER_HOURS, MAX_STUDY_LEADS},
};
use serde_json::{Value, json};
use strum::VariantNames;

use super::parts::{BODY_ERRORS, body, language, reply, with_problems};
use crate::{
    contracts::{
        pack::component,
        request_schema::{described, integer, object, request_id, text_id},
        study_pack,
    },
    http::problem::ErrorCode::{self, *},
};

/// Returns each operation with its method and path.
pub fn operations() -> [(&'static str, &'static str, Value); 6] {
    [
        ("post", "/v1/lead-scoring/studies", create()),
        ("get", "/v1/lead-scoring/studies/{study_id}", get()),
        ("delete", "/v1/lead-scoring/studies/{study_id}", delete()),
        ("post", "/v1/lead-scoring/studies/{study_id}/leads", add_leads()),
        ("post", "/v1/lead-scoring/studies/{study_id}/start", start()),
        ("get", "/v1/lead-scoring/studies/{study_id}/report", report()),
    ]
}

fn create() -> Value {
    let mut created = reply("The study is open for leads.", "Study");
    created["headers"] = json!({"Location": {"required": true, "schema": {"type": "string"}}});
    let replayed = reply("This request was already answered: its study as it is now.", "Study");
    let problems = [&BODY_ERRORS[..], &[IdempotencyConflict, TooManyStudies]].concat();
    json!({
        "operationId": "createStudy",
        "summary": "Open a study, which learns rules from an account's leads and their outcomes",
        "description": "A study that is not started within a day fails, and its leads are deleted.",
        "parameters": [language()],
        "requestBody": body("StudyRequest", study_pack::request()),
        "responses": with_problems(json!({"200": replayed, "201": created}), &problems),
    })
}

/// Completes an operation whose path names a study.
fn of_a_study(mut operation: Value, problems: &[ErrorCode]) -> Value {
    let id = json!({"name": "study_id", "in": "path", "required": true, "schema": component("StudyId")});
    operation["parameters"] = json!([id, language()]);
    let problems = [problems, &[StudyNotFound, ValidationFailed]].concat();
    operation["responses"] = with_problems(operation["responses"].take(), &problems);
    operation
}

fn add_leads() -> Value {
    let operation = json!({
        "operationId": "addStudyLeads",
        "summary": "Upload leads to an open study",
        "description": "It stores all of them or none. A lead that is sent again replaces itself, so a retry is safe.",
        "requestBody": body("StudyLeads", study_pack::upload()),
        "responses": {"200": reply("The study, with its new `lead_count`.", "Study")},
    });
    of_a_study(operation, &[RequestTimeout, PayloadTooLarge, UnsupportedMediaType, StudyNotOpen, StudyFull])
}

fn start() -> Value {
    let operation = json!({
        "operationId": "startStudy",
        "summary": "Start a study",
        "description": "Poll the study until it is `completed` or `failed`. Starting it again changes nothing.",
        "responses": {"202": reply("The study as it is now.", "Study")},
    });
    of_a_study(operation, &[])
}

fn get() -> Value {
    let responses = json!({"200": reply("The study as it is now.", "Study")});
    of_a_study(
        json!({"operationId": "getStudy", "summary": "Read a study and its result", "responses": responses}),
        &[],
    )
}

fn report() -> Value {
    let page = json!({"text/html": {"schema": {"type": "string"}}});
    let operation = json!({
        "operationId": "getStudyReport",
        "summary": "Read a study's result as a page for a manager",
        "responses": {"200": {"description": "One HTML page that loads nothing.", "content": page}},
    });
    of_a_study(operation, &[StudyNotCompleted])
}

fn delete() -> Value {
    let operation = json!({
        "operationId": "deleteStudy",
        "summary": "Cancel and forget a study",
        "responses": {"204": {"description": "The study is gone, and its `request_id` is free again."}},
    });
    of_a_study(operation, &[])
}

pub fn request_schemas() -> [(&'static str, Value); 3] {
    let age = format!("The age at which each lead is judged. The default is {DEFAULT_JUDGE_AFTER_HOURS}.");
    let request = object(
        json!({"request_id": request_id(), "account_id": text_id()}),
        json!({
            "scoring_config": component("ScoringConfig"),
            "judge_after_hours": described(integer(0, MAX_JUDGE_AFTER_HOURS.into()), age),
        }),
    );
    let leads = object(json!({"leads": {"type": "array", "items": component("StudyLead")}}), json!({}));
    let time = json!({"anyOf": [{"type": "string"}, {"type": "number"}]});
    let lead = object(
        json!({"subject_ref": text_id(), "outcome": {"enum": LeadOutcome::VARIANTS}}),
        json!({
            "outcome_at": described(time, "RFC 3339, a date or Unix seconds. A converted lead needs it."),
            "snapshot": component("Snapshot"),
        }),
    );
    let limits = format!("At most {MAX_BODY_BYTES} bytes a call, and {MAX_STUDY_LEADS} leads a study.");
    let snapshots = format!(
        "Without a `snapshot`, the lead's stored runs are used. Its messages may be older than {MAX_MESSAGE_AGE_DAYS} days."
    );
    [
        ("StudyRequest", described(request, "`scoring_config` is the account's present rules.")),
        ("StudyLeads", described(leads, limits)),
        ("StudyLead", described(lead, snapshots)),
    ]
}
