//! `GET /v1/lead-scoring/runs`

mod query;

use actix_web::{HttpRequest, HttpResponse, web::Data};
use actors::Node;
use domain::{
    run::{RunDetail, RunError, RunSummary, result::RunResult},
    values::{
        ids::{AppId, ConfigVersion},
        time::Timestamp,
    },
};
use entities::{Store, StoreError, runs};
use schemars::JsonSchema;
use serde::Serialize;

use self::query::{ListingQuery, write_cursor};
use super::{
    parameters::MAX_PAGE_SIZE,
    problem::Refusal,
    runs::{Deadline, authenticate},
};

/// A result lists up to 200 rules, so a thousand results could take tens of megabytes. They are read this many at a
/// time, and the page ends early once it lists [`MAX_RULES_PER_PAGE`] rules.
const RESULTS_PER_READ: u16 = 100;
const MAX_RULES_PER_PAGE: usize = 20_000;

/// One page of an app's runs.
#[derive(Serialize, JsonSchema)]
pub struct RunPage {
    pub runs: Vec<ListedRun>,
    /// The `cursor` of the next page, or null on the last.
    pub next_cursor: Option<String>,
}

/// A run in a listing. The optional fields are there only with `include=result`.
#[derive(Serialize, JsonSchema)]
pub struct ListedRun {
    #[serde(flatten)]
    summary: RunSummary,
    finished_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scoring_config_version: Option<ConfigVersion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_profile_version: Option<Option<i32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Option<RunResult>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Option<RunError>>,
}

impl ListedRun {
    pub fn new(run: RunDetail, include_result: bool) -> Self {
        Self {
            summary: run.summary,
            finished_at: run.finished_at,
            scoring_config_version: include_result.then_some(run.scoring_config_version),
            ai_profile_version: include_result.then_some(run.ai_profile_version),
            result: include_result.then_some(run.result),
            error: include_result.then_some(run.error),
        }
    }
}

pub async fn list(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut deadline = Deadline::new();
    let caller = authenticate(&node, &http, &mut deadline).await?;
    let query = ListingQuery::parse(http.query_string())?;
    Ok(HttpResponse::Ok().json(deadline.wait(read_page(node.store(), caller.app_id, query)).await?))
}

async fn read_page(store: &Store, app: AppId, query: ListingQuery) -> Result<RunPage, StoreError> {
    let ListingQuery { runs: mut query, limit: mut remaining } = query;
    let per_read = if query.include_result { RESULTS_PER_READ } else { MAX_PAGE_SIZE };
    let (mut listed, mut rules) = (Vec::new(), 0);
    loop {
        let count = remaining.min(per_read);
        let read = runs::list(store, app, &query, count).await?;
        rules +=
            read.runs.iter().flat_map(|run| &run.result).map(|result| result.breakdown.len()).sum::<usize>();
        listed.extend(read.runs.into_iter().map(|run| ListedRun::new(run, query.include_result)));
        (remaining, query.cursor) = (remaining - count, read.next);
        if remaining == 0 || query.cursor.is_none() || rules >= MAX_RULES_PER_PAGE {
            return Ok(RunPage { runs: listed, next_cursor: query.cursor.map(write_cursor) });
        }
    }
}
