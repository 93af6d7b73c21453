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
use entities::{
    Store, StoreError,
    runs::{self, Cursor},
};
use schemars::JsonSchema;
use serde::Serialize;

use self::query::{ListingQuery, write_cursor};
use super::{call::Call, parameters::MAX_PAGE_SIZE, problem::Refusal, reply::Reply};

/// A page ends early with the run that takes it past this size.
const MAX_PAGE_BYTES: usize = 2 << 20;
/// One result can take over 100 KB, so results are read only this many at a time.
const RESULTS_PER_READ: u16 = 32;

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

    /// Returns the cursor of a page that ends with this run.
    fn cursor(&self) -> String {
        write_cursor(Cursor { created_at: self.summary.created_at, run_id: self.summary.run_id })
    }
}

pub async fn list(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &http).await?;
    let (app, query) = (call.caller.app_id, ListingQuery::parse(http.query_string())?);
    let party = call.party(query.runs.account_id.as_ref(), "listing");
    let read = async move |store: &Store| Reply::json(&read_page(store, app, query).await?);
    let reply = call.read(party, read).await?;
    call.reply(reply)
}

async fn read_page(store: &Store, app: AppId, query: ListingQuery) -> Result<RunPage, StoreError> {
    let ListingQuery { runs: mut query, limit: mut remaining } = query;
    let per_read = if query.include_result { RESULTS_PER_READ } else { MAX_PAGE_SIZE };
    let (mut listed, mut bytes) = (Vec::new(), 0);
    loop {
        let count = remaining.min(per_read);
        let read = runs::list(store, app, &query, count).await?;
        for run in read.runs {
            if bytes >= MAX_PAGE_BYTES {
                return Ok(RunPage { next_cursor: listed.last().map(ListedRun::cursor), runs: listed });
            }
            let run = ListedRun::new(run, query.include_result);
            bytes += serde_json::to_vec(&run).map_or(0, |json| json.len());
            listed.push(run);
        }
        (remaining, query.cursor) = (remaining - count, read.next);
        if remaining == 0 || query.cursor.is_none() {
            return Ok(RunPage { runs: listed, next_cursor: query.cursor.map(write_cursor) });
        }
    }
}
