//! `POST /v1/lead-scoring/erasures`

use std::{
    str::FromStr,
    time::{Duration, Instant},
};

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Payload},
};
use actors::Node;
use domain::{
    request::{self, FieldError},
    values::json::Json,
};
use entities::{
    audit::Author,
    deletion::{self, Scope},
};
use schemars::JsonSchema;
use serde::Serialize;
use tracing::info;

use super::{
    body,
    problem::{ErrorCode, Problem, Refusal},
    runs::{Deadline, authenticate},
};

/// No batch starts later than this, so the reply comes well within the request's [`Deadline`].
const WORK_TIME: Duration = Duration::from_secs(1);
const FIELDS: [&str; 2] = ["account_id", "subject_ref"];

/// What one call has erased.
#[derive(Serialize, JsonSchema)]
pub struct ErasureResult {
    pub runs_erased: u64,
    /// True if the time ran out first. Send the same request again.
    pub more: bool,
}

pub async fn create(node: Data<Node>, http: HttpRequest, payload: Payload) -> Result<HttpResponse, Refusal> {
    let mut deadline = Deadline::new();
    let caller = authenticate(&node, &http, &mut deadline).await?;
    if !caller.may_erase {
        let detail =
            "This app does not have the erasure permission. The operator gives it with set-app-permission.";
        return Err(Refusal::from(Problem { detail: detail.into(), ..ErrorCode::Forbidden.into() })
            .of_app(caller.app_id));
    }
    let (scope, _) = body::parse(&node, &caller, &http, payload, |body| Ok(parse_scope(body)?)).await?;

    let (author, until) = (Author::App(caller.app_id), Instant::now() + WORK_TIME);
    let erased = deadline
        .wait(deletion::erase_until(node.store(), &author, caller.app_id, &scope, Some(until)))
        .await?;
    info!(app_id = %caller.app_id, runs = erased.runs, more = erased.more, "runs erased");
    Ok(HttpResponse::Ok().json(ErasureResult { runs_erased: erased.runs, more: erased.more }))
}

/// A misspelt or null `subject_ref` is refused, since reading it as absent would erase the whole account.
fn parse_scope(body: &[u8]) -> Result<Scope, FieldError> {
    let fault = |pointer: String, detail: &str| FieldError { pointer, detail: detail.into() };
    let Json::Object(fields) = request::body::parse(body)? else {
        return Err(fault(String::new(), "expected an object with account_id"));
    };
    if let Some((unknown, _)) = fields.iter().find(|(name, _)| !FIELDS.contains(name)) {
        return Err(fault(
            request::body::pointer_segment(unknown),
            "expected only account_id and subject_ref",
        ));
    }
    let account = fields.get("account_id").and_then(parse_id);
    let account =
        account.ok_or_else(|| fault("/account_id".into(), "expected text of 1 to 255 characters"))?;
    let Some(subject) = fields.get("subject_ref") else { return Ok(Scope::Account(account)) };
    let expected = "expected text of 1 to 255 characters. Leave the field out to erase the whole account";
    Ok(Scope::Subject(account, parse_id(subject).ok_or_else(|| fault("/subject_ref".into(), expected))?))
}

fn parse_id<T: FromStr>(json: &Json) -> Option<T> {
    match json {
        Json::Text(text) => text.parse().ok(),
        _ => None,
    }
}
