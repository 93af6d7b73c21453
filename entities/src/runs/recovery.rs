//! Finding the runs that a node has left unfinished.

use domain::{
    run::{Priority, RunIdentity},
    values::ids::{EventId, NodeId, RunId},
    webhook::Protocol,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult,
    JoinType::{InnerJoin, LeftJoin},
    QueryFilter, QueryResult, QuerySelect, QueryTrait,
};
use uuid::Uuid;

use super::row::{self, RunRow};
use crate::{
    Store, StoreError,
    models::{decode, live_run},
};

/// The node's runs that have not ended. `MAX_LIVE_RUNS` bounds them.
pub async fn live_ids(store: &Store, node: NodeId) -> Result<Vec<RunId>, StoreError> {
    let select = live_run::Entity::find()
        .select_only()
        .column(live_run::Column::RunId)
        .filter(live_run::Column::NodeId.eq(node.0));
    let ids: Vec<Uuid> = store.read(async |db| Ok(select.into_tuple().all(db).await?)).await?;
    Ok(ids.into_iter().map(RunId).collect())
}

/// What it takes to end a run whose worker is gone.
pub struct LiveRun {
    pub identity: RunIdentity,
    pub protocol: Protocol,
    pub priority: Priority,
}

pub struct LiveRuns {
    pub readable: Vec<LiveRun>,
    /// Only [`end_unreadable`] can end these.
    pub damaged: Vec<RunId>,
}

/// Returns those of `runs` that have not ended.
pub async fn still_live(store: &Store, runs: &[RunId]) -> Result<LiveRuns, StoreError> {
    let select = row::select(InnerJoin, LeftJoin)
        .filter(live_run::Column::RunId.is_in(runs.iter().map(|run| run.0)))
        .build(store.backend());
    let rows = store.read(async |db| Ok(db.query_all_raw(select).await?)).await?;
    let readable: Vec<_> = rows.iter().filter_map(|row| read_live_run(row).ok()).collect();
    let is_readable = |id: &RunId| readable.iter().any(|run| run.identity.run_id == *id);
    let others = live_run::Entity::find()
        .select_only()
        .column(live_run::Column::RunId)
        .filter(live_run::Column::RunId.is_in(runs.iter().filter(|id| !is_readable(id)).map(|run| run.0)));
    let damaged: Vec<Uuid> = store.read(async |db| Ok(others.into_tuple().all(db).await?)).await?;
    Ok(LiveRuns { readable, damaged: damaged.into_iter().map(RunId).collect() })
}

fn read_live_run(row: &QueryResult) -> Result<LiveRun, StoreError> {
    let row = RunRow::from_query_result(row, "")?;
    Ok(LiveRun {
        identity: row.identity()?,
        protocol: decode(&row.protocol, "runs.protocol")?,
        priority: row.priority.parse().unwrap_or_default(),
    })
}

/// Ends a run as `worker_interrupted` without reading its row, and returns true if it was still live. No body can be
/// made for its event, so that is dead from the start.
pub async fn end_unreadable(store: &Store, run: RunId, event: EventId) -> Result<bool, StoreError> {
    const INSERTS: [&str; 2] = [
        "INSERT INTO results (run_id, event_id, app_id, created_at, finished_at, status, error_code, event_body)
        SELECT id, $2, app_id, created_at, $3, 'failed', 'worker_interrupted', '' FROM runs WHERE id = $1",
        "INSERT INTO outbox (run_id, event_id, app_id, created_at, account_id, protocol, priority, state, last_error)
        SELECT id, $2, app_id, $3, account_id, protocol, priority, 'dead', 'undecodable_event' FROM runs WHERE id = $1",
    ];
    store
        .transaction(async |transaction| {
            if live_run::Entity::delete_by_id(run.0).exec(transaction).await?.rows_affected == 0 {
                return Ok(false);
            }
            for insert in INSERTS {
                let values = [run.0.into(), event.0.into(), store.now().utc().into()];
                transaction.execute_raw(store.sql(insert, values)).await?;
            }
            Ok(true)
        })
        .await
}
