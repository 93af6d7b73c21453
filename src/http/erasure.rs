//! `POST /v1/lead-scoring/erasures`

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Payload},
};
use actors::{Node, Resource};
use domain::{
    request::{self, Fault, FieldError},
    values::{
        ids::AppId,
        json::{Json, Object},
    },
};
use entities::deletion::{Erasure, Scope};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::sleep_until;
use tracing::info;

use super::{
    body::Body,
    call::Call,
    parameters::{fault, read_time},
    problem::{ErrorCode, Problem, Refusal},
};

const FIELDS: [&str; 3] = ["account_id", "subject_ref", "before"];

/// What one call has erased.
#[derive(Serialize, JsonSchema)]
pub struct ErasureResult {
    pub runs_erased: u64,
    /// True if the call stopped while runs were left. Send the same request again.
    pub more: bool,
}

pub async fn create(node: Data<Node>, http: HttpRequest, payload: Payload) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &http).await?;
    let app_id = call.caller.app_id;
    if !call.caller.may_erase {
        let detail =
            "This app does not have the erasure permission. The operator gives it with set-app-permission.";
        return Err(
            Refusal::from(Problem { detail: detail.into(), ..ErrorCode::Forbidden.into() }).of_app(app_id)
        );
    }
    let body = Body::read(&call, &http, payload).await?;
    let (erasure, _) = body.parse(&mut call, "erasure", move |body| Ok(parse(app_id, body)?)).await?;

    let turn = call.turn(Resource::BulkWrites, call.party(erasure.scope.account(), "erasure")).await?;
    let erased = call.wait(node.erase(erasure, turn)).await?;
    info!(%app_id, runs = erased.runs, more = erased.more, "runs erased");
    let _waiting = call.memory();
    sleep_until(erased.final_at).await;
    Ok(HttpResponse::Ok().json(ErasureResult { runs_erased: erased.runs, more: erased.more }))
}

/// A misspelt or null field is refused, since reading it as absent would erase more than was meant.
fn parse(app: AppId, body: &[u8]) -> Result<Erasure, FieldError> {
    const ACCOUNT: &str = "text of 1 to 255 characters";
    const SUBJECT: &str = "text of 1 to 255 characters. Leave the field out to erase the whole account";
    const BEFORE: &str =
        "an RFC 3339 time, such as 2026-09-30T08:00:00Z. Leave the field out to erase every run";

    let Json::Object(fields) = request::body::parse(body)? else {
        return Err(FieldError {
            pointer: String::new(),
            code: Fault::ExpectedObject,
            detail: "expected an object with account_id".into(),
        });
    };
    if let Some((unknown, _)) = fields.iter().find(|(name, _)| !FIELDS.contains(name)) {
        return Err(fault(unknown, Fault::UnknownField, "only account_id, subject_ref and before"));
    }
    let account = optional_text(&fields, "account_id", Fault::InvalidId, ACCOUNT, |text| text.parse().ok())?;
    let account = account.ok_or_else(|| fault("account_id", Fault::Missing, ACCOUNT))?;
    let scope =
        match optional_text(&fields, "subject_ref", Fault::InvalidId, SUBJECT, |text| text.parse().ok())? {
            Some(subject) => Scope::Subject(account, subject),
            None => Scope::Account(account),
        };
    Ok(Erasure {
        app,
        scope,
        before: optional_text(&fields, "before", Fault::InvalidTime, BEFORE, read_time)?,
    })
}

fn optional_text<T>(
    fields: &Object,
    name: &str,
    code: Fault,
    expected: &'static str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, FieldError> {
    let read = |json: &Json| if let Json::Text(text) = json { read(text) } else { None };
    fields.get(name).map(|json| read(json).ok_or_else(|| fault(name, code, expected))).transpose()
}
