//! Moving runs on. A run that has ended or been erased is left as it is.

use std::collections::HashSet;

use domain::{
    ids::{AppId, EventId, RunId},
    run::Outcome,
    time::Timestamp,
    webhook::Protocol,
};

use crate::{Store, StoreError, events::Lease, store::Step};

/// Gives the runs that are still live.
pub async fn mark_running(store: &Store, runs: &[RunId]) -> Result<HashSet<RunId>, StoreError> {
    let update = "UPDATE runs SET status = 'running' FROM batch
        WHERE runs.id = batch.row_id AND status IN ('pending', 'running')
        RETURNING id";
    let update = Step::new(update, runs, |run| run.0);
    let rows = store.write(async |db| update.run(db).await).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get_by_index(0)?))).collect()
}

/// A run's last transition, and the event that tells of it.
pub struct Ending<'a> {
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

/// Commits each ending with its event, and gives the runs that were still live. Of two for one run, the first counts.
pub async fn finish(store: &Store, endings: &[Ending<'_>]) -> Result<HashSet<RunId>, StoreError> {
    let mut endings: Vec<_> = endings.iter().collect();
    endings.sort_by_key(|ending| ending.run_id);
    endings.dedup_by_key(|ending| ending.run_id);

    // Guarded by `status` and not by `finished_at`, or the planner would walk the index of all live runs.
    let end_runs =
        "UPDATE runs SET status = batch.status, finished_at = batch.finished_at, result = batch.result,
            degraded = batch.degraded, error_code = batch.error_code
        FROM batch WHERE runs.id = batch.row_id AND runs.status IN ('pending', 'running')
        RETURNING id";
    let result = |ending: &Ending<'_>| match ending.outcome {
        Outcome::Completed(result) => serde_json::to_string(result).ok(),
        Outcome::Failed(_) => None,
    };
    let end_runs = Step::new(end_runs, &endings, |ending| ending.run_id.0)
        .column("status", |ending| <&str>::from(ending.outcome.status()))
        .column("finished_at", |ending| ending.at.utc())
        .column("result", |ending| result(ending))
        .column("degraded", |ending| match ending.outcome {
            Outcome::Completed(result) => Some(result.degraded),
            Outcome::Failed(_) => None,
        })
        .column("error_code", |ending| match ending.outcome {
            Outcome::Completed(_) => None,
            Outcome::Failed(code) => Some(<&str>::from(code)),
        });
    let now = store.now();
    let insert_events = "INSERT INTO events (run_id, id, app_id, protocol, body, created_at,
            due_at, lease, leased_by, state)
        SELECT *, 'pending' FROM batch";
    let insert_events = Step::new(insert_events, &endings, |ending| ending.run_id.0)
        .column("event_id", |ending| ending.event_id.0)
        .column("app_id", |ending| ending.app_id.0)
        .column("protocol", |ending| <&str>::from(ending.protocol))
        .column("body", |ending| ending.event_body.as_str())
        .column("created_at", |ending| ending.at.utc())
        .column("due_at", |ending| ending.lease.map_or(now, |lease| lease.until).utc())
        .column("lease", |ending| ending.lease.map(|lease| lease.token))
        .column("leased_by", |ending| ending.lease.map(|lease| lease.holder.0));

    Ok(store.write_guarded(end_runs, insert_events).await?.into_iter().map(RunId).collect())
}

/// The runs that these very endings have ended. It settles a commit whose answer was lost.
pub async fn ended_by(store: &Store, endings: &[Ending<'_>]) -> Result<HashSet<RunId>, StoreError> {
    let select = "SELECT run_id FROM events WHERE id IN (SELECT row_id FROM batch)";
    let select = Step::new(select, endings, |ending| ending.event_id.0);
    let rows = store.read(async |db| select.run(db).await).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get_by_index(0)?))).collect()
}
