//! Storing new runs. The unique constraint, and nothing before it, decides which request is the first.

use std::collections::{HashMap, HashSet};

use domain::{
    request::{Canonical, Fingerprint},
    run::{RunIdentity, RunSummary},
    values::ids::{AccountId, AppId, NodeId, RequestId, RunId},
    webhook::Protocol,
};
use sea_orm::FromQueryResult;

use crate::{Store, StoreError, models::run::Model, store::BatchStatement};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdempotencyKey(AppId, RequestId, AccountId);

impl From<&RunIdentity> for IdempotencyKey {
    fn from(run: &RunIdentity) -> Self {
        Self(run.app_id, run.request_id, run.account_id.clone())
    }
}

#[derive(Clone, Copy)]
pub struct NewRun<'a> {
    pub identity: &'a RunIdentity,
    pub request: &'a Canonical,
    pub protocol: Protocol,
    pub priority: domain::run::Priority,
    pub ai_profile_version: Option<i32>,
}

/// Commits the runs as `pending`, each with its request, and gives those whose key was free.
pub async fn insert(store: &Store, node: NodeId, runs: &[NewRun<'_>]) -> Result<HashSet<RunId>, StoreError> {
    // Two nodes that insert the same keys in different orders would deadlock.
    let mut runs = runs.to_vec();
    runs.sort_by_key(|run| (run.identity.app_id, run.identity.request_id, &run.identity.account_id));

    let insert_runs =
        "INSERT INTO runs (id, app_id, request_id, account_id, subject_ref, scoring_config_version,
            created_at, node_id, fingerprint, protocol, ai_profile_version, status)
        SELECT *, 'pending' FROM batch WHERE true
        ON CONFLICT (app_id, request_id, account_id) DO NOTHING
        RETURNING id";
    let insert_runs = BatchStatement::new(insert_runs, &runs, |run| run.identity.run_id.0)
        .column("app_id", |run| run.identity.app_id.0)
        .column("request_id", |run| run.identity.request_id.0)
        .column("account_id", |run| run.identity.account_id.as_str())
        .column("subject_ref", |run| run.identity.subject_ref.as_str())
        .column("scoring_config_version", |run| run.identity.scoring_config_version.as_str())
        .column("created_at", |run| run.identity.created_at.utc())
        .column("node_id", |_| node.0)
        .column("fingerprint", |run| run.request.fingerprint.0.as_slice())
        .column("protocol", |run| <&str>::from(run.protocol))
        .column("ai_profile_version", |run| run.ai_profile_version);
    let insert_requests = "INSERT INTO run_requests (run_id, body) SELECT * FROM batch";
    let insert_requests = BatchStatement::new(insert_requests, &runs, |run| run.identity.run_id.0)
        .column("body", |run| run.request.json.as_str());

    Ok(store.write_guarded(insert_runs, insert_requests).await?.into_iter().map(RunId).collect())
}

#[derive(Clone)]
pub struct Existing {
    pub summary: RunSummary,
    pub fingerprint: Fingerprint,
}

/// The runs that hold the same keys as these.
pub async fn find_existing(
    store: &Store,
    runs: &[&RunIdentity],
) -> Result<HashMap<IdempotencyKey, Existing>, StoreError> {
    if runs.is_empty() {
        return Ok(HashMap::new());
    }
    let select = "SELECT runs.* FROM batch CROSS JOIN runs
        WHERE runs.app_id = batch.app_id AND runs.request_id = batch.row_id AND runs.account_id = batch.account_id";
    let select = BatchStatement::new(select, runs, |run| run.request_id.0)
        .column("app_id", |run| run.app_id.0)
        .column("account_id", |run| run.account_id.as_str());
    let rows = store.read(async |db| select.run(db).await).await?;
    rows.iter()
        .map(|row| {
            let row = Model::from_query_result(row, "")?;
            let identity = row.identity()?;
            let summary = identity.summary(row.status()?);
            let fingerprint =
                row.fingerprint.try_into().map_err(|_| StoreError::Undecodable("runs.fingerprint"))?;
            Ok(((&identity).into(), Existing { summary, fingerprint: Fingerprint(fingerprint) }))
        })
        .collect()
}
