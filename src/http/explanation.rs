//! `GET /v1/lead-scoring/runs/{run_id}/explanation`

use actix_web::{HttpRequest, HttpResponse, web::Data};
use actors::{Node, Party};
use domain::{
    request::{
        FieldError, ScoringRequest,
        preview::{self, Preview},
    },
    run::result::RunResult,
    values::ids::RunId,
};
use entities::{Store, runs};
use schemars::JsonSchema;
use serde::Serialize;
use tracing::error;

use super::{
    call::Call,
    problem::{ErrorCode, Refusal},
    reply::Reply,
};

/// What today's rule engine makes of a run's stored request, and why.
#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    run_id: RunId,
    /// True if this agrees with the run's stored `rule_score`, `breakdown` and `groups`. Null if the run has no result.
    reproduced: Option<bool>,
    #[serde(flatten)]
    preview: Preview,
}

impl Explanation {
    pub fn of(run_id: RunId, request: &[u8], stored: Option<&RunResult>) -> Result<Self, Vec<FieldError>> {
        let request = ScoringRequest::parse(request)?;
        let preview = preview::explain(&request.snapshot, &request.scoring_config);
        let reproduced =
            stored.map(|result| preview.reproduces(result.rule_score, &result.breakdown, &result.groups));
        Ok(Self { run_id, reproduced, preview })
    }
}

pub async fn show(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &http).await?;
    let (app, run_id) = (call.caller.app_id, http.match_info().query("run_id"));
    let run_id = run_id.parse().map_err(|_| ErrorCode::RunNotFound)?;
    let run = call.wait(node.find_run(app, run_id, call.memory()?)).await?.ok_or(ErrorCode::RunNotFound)?;
    let (party, mut memory) = (Party::account(app, &run.summary.account_id), call.memory()?);

    let read = async move |store: &Store| Ok(runs::stored_request(store, app, run_id).await?);
    let request = call.read(party.clone(), read).await?.ok_or(ErrorCode::RunNotFound)?;
    memory.grow(request.len())?;
    let explain = move || {
        let _memory = memory;
        let explanation = Explanation::of(run_id, request.as_bytes(), run.result.as_ref()).map_err(|_| {
            error!(%run_id, "the stored request is not valid");
            ErrorCode::InternalError
        });
        Reply::json(&explanation?)
    };
    let reply = call.compute(party, explain).await?;
    call.reply(reply)
}
