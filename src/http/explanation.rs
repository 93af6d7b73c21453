//! `GET /v1/lead-scoring/runs/{run_id}/explanation`

use actix_web::{
    HttpRequest, HttpResponse,
    web::{self, Data},
};
use actors::Node;
use domain::{
    request::{
        FieldError, ScoringRequest,
        preview::{self, Preview},
    },
    run::result::RunResult,
    values::ids::RunId,
};
use entities::runs;
use schemars::JsonSchema;
use serde::Serialize;
use tracing::error;

use super::{
    problem::{ErrorCode, Refusal},
    runs::{Deadline, authenticate},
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
    let mut deadline = Deadline::new();
    let caller = authenticate(&node, &http, &mut deadline).await?;
    let run_id = http.match_info().query("run_id").parse().map_err(|_| ErrorCode::RunNotFound)?;
    let run = deadline.wait(runs::find(node.store(), caller.app_id, run_id)).await?;
    let result = run.ok_or(ErrorCode::RunNotFound)?.result;
    let mut memory = node.memory_permit(&caller)?;
    let request = deadline.wait(runs::stored_request(node.store(), caller.app_id, run_id)).await?;
    let request = request.ok_or(ErrorCode::RunNotFound)?;
    memory.grow(request.len())?;

    // A large request takes long enough to hold up the worker's other connections.
    let explained = web::block(move || {
        let _memory = memory;
        Explanation::of(run_id, request.as_bytes(), result.as_ref())
    });
    let explanation = explained.await.map_err(|_| ErrorCode::InternalError)?.map_err(|_| {
        error!(%run_id, "the stored request is not valid");
        ErrorCode::InternalError
    })?;
    Ok(HttpResponse::Ok().json(explanation))
}
