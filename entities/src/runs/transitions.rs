//! Moving runs on. A run that has ended or been erased is left as it is.

use std::collections::HashSet;

use domain::{
    run::Outcome,
    values::{
        ids::{AppId, EventId, RunId},
        time::Timestamp,
    },
    webhook::Protocol,
};

use crate::{Store, StoreError, events::Lease, store::BatchStatement};

/// Gives the runs that are still live.
pub async fn mark_running(store: &Store, runs: &[RunId]) -> Result<HashSet<RunId>, StoreError> {
    let update = "UPDATE runs SET status = 'running' FROM batch
        WHERE runs.id = batch.row_id AND status IN ('pending', 'running')
        RETURNING id";
    let update = BatchStatement::new(update, runs, |run| run.0);
    let rows = store.write(async |db| update.run(db).await).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get_by_index(0)?))).collect()
}

/// A run's last transition, and the event that tells of it.
pub struct FinishedRun<'a> {
    pub run_id: RunId,
    pub app_id: AppId,
    pub outcome: &'a Outcome,
    pub at: Timestamp,
    pub event_id: EventId,
    pub protocol: Protocol,
    pub event_body: String,
    /// Without one, the event is due at once.
    pub lease: Option<Lease>,
}

/// Commits each finished with its event, and gives the runs that were still live. Of two for one run, the first counts.
pub async fn finish(store: &Store, batch_rows: &[FinishedRun<'_>]) -> Result<HashSet<RunId>, StoreError> {
    let mut batch_rows: Vec<_> = batch_rows.iter().collect();
    batch_rows.sort_by_key(|finished| finished.run_id);
    batch_rows.dedup_by_key(|finished| finished.run_id);

    // Guarded by `status` and not by `finished_at`, or the planner would walk the index of all live runs.
    let end_runs =
        "UPDATE runs SET status = batch.status, finished_at = batch.finished_at, result = batch.result,
            degraded = batch.degraded, error_code = batch.error_code
        FROM batch WHERE runs.id = batch.row_id AND runs.status IN ('pending', 'running')
        RETURNING id";
    let result = |finished: &FinishedRun<'_>| match finished.outcome {
        Outcome::Completed(result) => serde_json::to_string(result).ok(),
        Outcome::Failed(_) => None,
    };
    let end_runs = BatchStatement::new(end_runs, &batch_rows, |finished| finished.run_id.0)
        .column("status", |finished| <&str>::from(finished.outcome.status()))
        .column("finished_at", |finished| finished.at.utc())
        .column("result", |finished| result(finished))
        .column("degraded", |finished| match finished.outcome {
            Outcome::Completed(result) => Some(result.degraded),
            Outcome::Failed(_) => None,
        })
        .column("error_code", |finished| match finished.outcome {
            Outcome::Completed(_) => None,
            Outcome::Failed(code) => Some(<&str>::from(code)),
        });
    let now = store.now();
    let insert_events = "INSERT INTO events (run_id, id, app_id, protocol, body, created_at,
            due_at, lease, leased_by, state)
        SELECT *, 'pending' FROM batch";
    let insert_events = BatchStatement::new(insert_events, &batch_rows, |finished| finished.run_id.0)
        .column("event_id", |finished| finished.event_id.0)
        .column("app_id", |finished| finished.app_id.0)
        .column("protocol", |finished| <&str>::from(finished.protocol))
        .column("body", |finished| finished.event_body.as_str())
        .column("created_at", |finished| finished.at.utc())
        .column("due_at", |finished| finished.lease.map_or(now, |lease| lease.until).utc())
        .column("lease", |finished| finished.lease.map(|lease| lease.token))
        .column("leased_by", |finished| finished.lease.map(|lease| lease.holder.0));

    Ok(store.write_guarded(end_runs, insert_events).await?.into_iter().map(RunId).collect())
}

/// The runs that these very batch_rows have ended. It settles a commit whose answer was lost.
pub async fn ended_by(store: &Store, batch_rows: &[FinishedRun<'_>]) -> Result<HashSet<RunId>, StoreError> {
    let select = "SELECT run_id FROM events WHERE id IN (SELECT row_id FROM batch)";
    let select = BatchStatement::new(select, batch_rows, |finished| finished.event_id.0);
    let rows = store.read(async |db| select.run(db).await).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get_by_index(0)?))).collect()
}
