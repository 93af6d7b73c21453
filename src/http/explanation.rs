//! `GET /v1/lead-scoring/runs/{run_id}/explanation`

use actix_web::{HttpRequest, HttpResponse, web::Data};
use actors::{Node, Party};
use domain::{
    request::{Fault, FieldError, ScoringRequest},
    run::{RunDetail, RunStatus, RunSummary},
    values::ids::RunId,
};
use entities::{
    Store,
    runs::{self, Cursor, RunOrder, RunQuery},
};
use tracing::error;
use wording::{Explanation, Language, StoredRun};

use super::{
    call::Call,
    parameters::{self, fault},
    problem::{ErrorCode, Refusal},
    reply::Reply,
};

#[derive(Default)]
struct Query {
    language: Language,
    against: Option<Against>,
}

#[derive(Clone, Copy)]
enum Against {
    Previous,
    Run(RunId),
}

struct Loaded {
    detail: RunDetail,
    request_json: String,
}

pub async fn show(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &http).await?;
    let Query { language, against } = Query::parse(http.query_string())?;
    let (app, run_id) = (call.caller.app_id, http.match_info().query("run_id"));
    let run_id = run_id.parse().map_err(|_| ErrorCode::RunNotFound)?;
    let run = call.wait(node.find_run(app, run_id, call.memory()?)).await?.ok_or(ErrorCode::RunNotFound)?;
    let (party, mut memory) = (Party::account(app, &run.summary.account_id), call.memory()?);

    let read = async move |store: &Store| {
        let other = match find_other(store, &run.summary, against).await? {
            Some(other) => Loaded::read(store, other).await?,
            None => None,
        };
        Ok((Loaded::read(store, run).await?.ok_or(ErrorCode::RunNotFound)?, other))
    };
    let (run, other) = call.read(party.clone(), read).await?;
    memory.grow(run.request_json.len() + other.as_ref().map_or(0, |other| other.request_json.len()))?;
    let explain = move || {
        let _memory = memory;
        let (request, other_request) = (run.parse()?, other.as_ref().map(Loaded::parse).transpose()?);
        let other = other.as_ref().zip(other_request.as_ref()).map(|(other, request)| other.with(request));
        Reply::json(&Explanation::of(run.with(&request), other, language))
    };
    let reply = call.compute(party, explain).await?;
    call.reply(reply)
}

impl Query {
    fn parse(query_string: &str) -> Result<Self, FieldError> {
        let mut query = Self::default();
        parameters::read_each(query_string, |name, value| {
            match (name, value) {
                ("language", _) => query.language = parameters::language(value)?,
                ("against", "previous") => query.against = Some(Against::Previous),
                ("against", _) => {
                    query.against = Some(Against::Run(value.parse().map_err(|_| "previous, or a run id")?));
                }
                _ => return Err("only language and against"),
            }
            Ok(())
        })?;
        Ok(query)
    }
}

/// Returns the run to compare with. A lead's first run has no previous one, which is no fault.
async fn find_other(
    store: &Store,
    run: &RunSummary,
    against: Option<Against>,
) -> Result<Option<RunDetail>, Refusal> {
    match against {
        None => Ok(None),
        Some(Against::Previous) => {
            let query = RunQuery {
                account_id: Some(run.account_id.clone()),
                subject_ref: Some(run.subject_ref.clone()),
                status: Some(RunStatus::Completed),
                cursor: Some(Cursor { created_at: run.created_at, run_id: run.run_id }),
                order: RunOrder::Newest,
                include_result: true,
                ..RunQuery::default()
            };
            Ok(runs::list(store, run.app_id, &query, 1).await?.runs.pop())
        }
        Some(Against::Run(id)) => {
            let is_comparable = |RunDetail { summary, result, .. }: &RunDetail| {
                summary.account_id == run.account_id
                    && summary.subject_ref == run.subject_ref
                    && result.is_some()
            };
            let other = runs::find(store, run.app_id, id).await?.filter(is_comparable);
            let unknown = || fault("against", Fault::UnknownRun, "a completed run of the same lead");
            Ok(Some(other.ok_or_else(unknown)?))
        }
    }
}

impl Loaded {
    /// Returns `None` if the run has been deleted since it was found.
    async fn read(store: &Store, run: RunDetail) -> Result<Option<Self>, Refusal> {
        let request = runs::stored_request(store, run.summary.app_id, run.summary.run_id).await?;
        Ok(request.map(|request_json| Self { detail: run, request_json }))
    }

    fn parse(&self) -> Result<ScoringRequest, ErrorCode> {
        ScoringRequest::parse(self.request_json.as_bytes()).map_err(|_| {
            error!(run_id = %self.detail.summary.run_id, "the stored request is not valid");
            ErrorCode::InternalError
        })
    }

    fn with<'a>(&'a self, request: &'a ScoringRequest) -> StoredRun<'a> {
        StoredRun { run_id: self.detail.summary.run_id, request, result: self.detail.result.as_ref() }
    }
}
