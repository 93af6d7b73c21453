//! Deleting one batch of runs, with everything that belongs to them.

use std::time::{Duration, Instant};

use domain::values::ids::AppId;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DeleteMany, EntityTrait, QueryFilter, QuerySelect,
    QueryTrait, sea_query::Expr,
};
use tokio::time::sleep;
use uuid::Uuid;

use crate::{
    Store, StoreError,
    models::{delivery_attempt, live_run, outbox, result, rule_set, run},
    usage,
};

/// On SQLite a new run waits for the batch in progress, which has to zero all that it deletes. These two limits keep
/// that wait short.
pub const BATCH_RUNS: u64 = 100;
const BATCH_BYTES: i64 = 1 << 20;
/// The SQL for a snapshot's size. Both databases answer it without reading the text.
pub const SNAPSHOT_BYTES: &str = "CAST(octet_length(snapshot) AS bigint)";
/// A waiting SQLite writer in another process sleeps between its tries, and has to find the lock free on one of them.
const MIN_PAUSE: Duration = Duration::from_millis(10);
/// A batch can lose a deadlock to a run that is just ending, or lose a rule set to a run that is just being admitted.
const TRIES: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Deleted {
    pub runs: u64,
    /// The events among theirs that no receiver ever acknowledged.
    pub undelivered_events: u64,
    /// True if a run had not ended or an event was still to be sent, so that a node may have it in memory.
    pub had_work_in_progress: bool,
}

/// Shortens a batch to about [`BATCH_BYTES`] of snapshots. It keeps at least one run.
pub fn limit_bytes<Run>(batch: &mut Vec<Run>, bytes: impl Fn(&Run) -> i64) {
    let mut total = 0;
    batch.retain(|run| {
        let fits = total < BATCH_BYTES;
        total += bytes(run);
        fits
    });
}

/// Deletes the runs, and calls `audit` in the same transaction. It then pauses for as long as that took.
pub async fn delete(
    store: &Store,
    app: AppId,
    runs: &[Uuid],
    audit: impl AsyncFn(&DatabaseTransaction, Deleted) -> Result<(), StoreError>,
) -> Result<Deleted, StoreError> {
    let mut tries_left = TRIES;
    loop {
        let started = Instant::now();
        let deleted = store.transaction(async |transaction| {
            let deleted = delete_rows(store, transaction, app, runs).await?;
            audit(transaction, deleted).await.map(|()| deleted)
        });
        tries_left -= 1;
        match deleted.await {
            Err(_) if tries_left > 0 => sleep(MIN_PAUSE * 10).await,
            Err(error) => return Err(error),
            Ok(deleted) => {
                sleep(started.elapsed().max(MIN_PAUSE)).await;
                // An earlier try may have committed without an answer, and then nobody knows what it deleted.
                let had_work_in_progress = deleted.had_work_in_progress || tries_left < TRIES - 1;
                return Ok(Deleted { had_work_in_progress, ..deleted });
            }
        }
    }
}

/// The order follows a run's life. Each delete waits for a transition in flight, and the next sees what that wrote.
async fn delete_rows(
    store: &Store,
    transaction: &DatabaseTransaction,
    app: AppId,
    runs: &[Uuid],
) -> Result<Deleted, StoreError> {
    let ids = || runs.iter().copied();
    let counted_until = usage::lock_cursor(transaction, app).await?;
    let live = live_run::Entity::delete_many().filter(live_run::Column::RunId.is_in(ids()));
    let live = live.exec(transaction).await?.rows_affected;
    usage::add_before_deletion(store, transaction, runs, counted_until).await?;

    let results = result::Entity::delete_many().filter(result::Column::RunId.is_in(ids()));
    let events = delete_returning(transaction, results, result::Column::EventId).await?;
    let unsent = outbox::Entity::delete_many().filter(outbox::Column::EventId.is_in(events.clone()));
    let unsent = delete_returning(transaction, unsent, outbox::Column::EventId).await?;
    let delivered_before: Vec<Uuid> = delivery_attempt::Entity::find()
        .select_only()
        .column(delivery_attempt::Column::EventId)
        .filter(delivery_attempt::Column::EventId.is_in(unsent.clone()))
        .filter(delivery_attempt::Column::Error.is_null())
        .into_tuple()
        .all(transaction)
        .await?;
    let attempts =
        delivery_attempt::Entity::delete_many().filter(delivery_attempt::Column::EventId.is_in(events));
    attempts.exec(transaction).await?;

    let runs = run::Entity::delete_many().filter(run::Column::Id.is_in(ids()));
    let rule_sets = delete_returning(transaction, runs, run::Column::RuleSetId).await?;
    rule_set::Entity::delete_many()
        .filter(rule_set::Column::Id.is_in(rule_sets.clone()))
        .filter(Expr::cust("NOT EXISTS (SELECT 1 FROM runs WHERE rule_set_id = rule_sets.id)"))
        .exec(transaction)
        .await?;
    let undelivered = unsent.iter().filter(|event| !delivered_before.contains(event));
    Ok(Deleted {
        runs: rule_sets.len() as u64,
        undelivered_events: undelivered.count() as u64,
        had_work_in_progress: live > 0 || !unsent.is_empty(),
    })
}

/// Returns one column of each deleted row. sea-orm's own method would read back whole rows.
async fn delete_returning<E: EntityTrait>(
    transaction: &DatabaseTransaction,
    delete: DeleteMany<E>,
    column: E::Column,
) -> Result<Vec<Uuid>, StoreError> {
    let rows = transaction.query_all(delete.into_query().returning_col(column)).await?;
    // A damaged id must not keep its row from being deleted.
    Ok(rows.iter().map(|row| row.try_get_by_index(0).unwrap_or_default()).collect())
}
