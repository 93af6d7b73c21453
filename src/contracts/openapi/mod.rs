//! The OpenAPI 3.1 description of the HTTP API.

mod generator_form;
mod operations;
mod parts;
mod studies;
mod webhook;

use domain::{
    run::{RunDetail, RunSummary},
    webhook::body::Notification,
};
use serde_json::{Value, json};
use wording::{Explanation, Preview};

use super::{example, pack::schema_settings, request_schema};
use crate::http::{
    erasure::ErasureResult, listing::RunPage, problem::Problem, studies::view::Study, usage::UsagePage,
};

/// The version of the contract pack. The program and the routes' prefix have their own.
pub const API_VERSION: &str = "2.2.0";

pub fn openapi() -> Value {
    let (parameters, headers) = parts::tracing_components();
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
        "tags": [
            {"name": "scoring", "description": "What leadscore serves."},
            {"name": "webhooks", "description": "What the caller serves."},
        ],
        "paths": paths(),
        "webhooks": {"notification": {"post": webhook::notification()}},
        "components": {
            "securitySchemes": {
                "appKey": {"type": "http", "scheme": "bearer", "description": "From `leadscore create-app`."},
            },
            "parameters": parameters,
            "headers": headers,
            "schemas": schemas(),
        },
    })
}

fn paths() -> Value {
    use operations::*;

    let example: Value = serde_json::from_str(example::REQUEST).expect("the example request is JSON");
    let mut paths = json!({});
    let operations = [
        ("post", "/v1/lead-scoring/runs", create_run(&example)),
        ("get", "/v1/lead-scoring/runs", list_runs()),
        ("get", "/v1/lead-scoring/runs/{run_id}", get_run()),
        ("get", "/v1/lead-scoring/runs/{run_id}/explanation", explain_run()),
        ("post", "/v1/lead-scoring/erasures", erase_runs()),
        ("get", "/v1/lead-scoring/usage", list_usage()),
        ("post", "/v1/lead-scoring/preview", preview(&example)),
        ("get", "/healthz", probe("health", "The process and its actors are alive")),
        ("get", "/readyz", probe("readiness", "The database answers, and the node is not draining")),
    ];
    for (method, path, operation) in operations.into_iter().chain(studies::operations()) {
        paths[path][method] = parts::with_common_parts(operation);
    }
    paths
}

fn schemas() -> Value {
    let settings =
        schema_settings().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut generator = settings.into_generator();
    generator.subschema_for::<RunSummary>();
    generator.subschema_for::<RunDetail>();
    generator.subschema_for::<RunPage>();
    generator.subschema_for::<Preview>();
    generator.subschema_for::<Explanation>();
    generator.subschema_for::<ErasureResult>();
    generator.subschema_for::<UsagePage>();
    generator.subschema_for::<Study>();
    generator.subschema_for::<Problem>();
    generator.subschema_for::<Notification>();
    let requests = request_schema::components().into_iter().chain(studies::request_schemas());
    let mut schemas = generator.take_definitions(true);
    schemas.extend(requests.map(|(name, schema)| (name.to_owned(), schema)));
    schemas.insert("ErasureRequest".into(), operations::erasure_request());
    let snapshot = &mut schemas["Snapshot"]["properties"];
    generator_form::make_free_form(&mut snapshot["lead_profile"]);
    // Generated Ruby would parse it into a `Time`, and then send that in a form that is not RFC 3339.
    generator_form::hide(&mut snapshot["captured_at"], &["format"]);
    // Results that were pinned or stored before these fields existed stay valid.
    if let Some(required) = schemas["RunResult"]["required"].as_array_mut() {
        required.retain(|name| name != "ai_reused_from" && name != "refresh_at");
    }
    schemas.values_mut().for_each(generator_form::rewrite);
    schemas.into()
}
