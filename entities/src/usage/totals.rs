//! Adding runs to the stored totals.

use std::time::Duration;

use chrono::{DateTime, Utc};
use domain::values::ids::{AccountId, AppId};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, QueryFilter,
    QueryOrder, QuerySelect, Value, sea_query::OnConflict,
};
use uuid::Uuid;

use super::sum_of_runs;
use crate::{
    Store, StoreError,
    models::{live_run, run, usage_cursor, usage_total},
    runs,
};

/// This limit keeps each commit short, also when a whole upgraded database has yet to be added.
const RUNS_PER_COMMIT: u64 = 2000;

/// Adds the app's runs that are older than `lag` and than its oldest live run, in several commits.
///
/// A run gets its time before its insert starts. `lag` has to be longer than that gap, or the cursor would pass the run.
pub async fn roll_up(store: &Store, app: AppId, lag: Duration) -> Result<(), StoreError> {
    let limit = store.now().utc() - lag;
    // Reading first keeps an idle app from costing a commit.
    if !store.read(async |db| has_uncounted_runs(db, app, limit).await).await? {
        return Ok(());
    }
    runs::wait_for_inserts(store).await?;
    let oldest_live = live_run::Entity::find()
        .select_only()
        .column(live_run::Column::CreatedAt)
        .filter(live_run::Column::AppId.eq(app.0))
        .order_by_asc(live_run::Column::CreatedAt)
        .into_tuple();
    let oldest_live = store.read(async |db| Ok(oldest_live.one(db).await?)).await?;
    let limit = oldest_live.map_or(limit, |time: DateTime<Utc>| time.min(limit));

    while store.read(async |db| has_uncounted_runs(db, app, limit).await).await? {
        let started = tokio::time::Instant::now();
        store.transaction(async |transaction| add_next_runs(store, transaction, app, limit).await).await?;
        tokio::time::sleep(started.elapsed()).await;
    }
    Ok(())
}

async fn has_uncounted_runs(
    db: &impl ConnectionTrait,
    app: AppId,
    limit: DateTime<Utc>,
) -> Result<bool, StoreError> {
    let from = usage_cursor::Entity::find_by_id(app.0).one(db).await?.map(|cursor| cursor.counted_until);
    Ok(nth_run_time(db, app, from.unwrap_or_default(), 0).await?.is_some_and(|time| time < limit))
}

async fn add_next_runs(
    store: &Store,
    transaction: &DatabaseTransaction,
    app: AppId,
    limit: DateTime<Utc>,
) -> Result<(), StoreError> {
    let from = lock_cursor(transaction, app).await?;
    let until = nth_run_time(transaction, app, from, RUNS_PER_COMMIT).await?;
    // The extra microsecond moves the cursor on even if all of these runs have one time.
    let until = until.map_or(limit, |time| limit.min(time + Duration::from_micros(1))).max(from);
    let condition = "runs.app_id = $1 AND runs.created_at >= $2 AND runs.created_at < $3";
    add(store, transaction, condition, vec![app.0.into(), from.into(), until.into()]).await?;
    let cursor = usage_cursor::ActiveModel { app_id: Set(app.0), counted_until: Set(until) };
    usage_cursor::Entity::update(cursor).exec(transaction).await?;
    Ok(())
}

async fn nth_run_time(
    db: &impl ConnectionTrait,
    app: AppId,
    from: DateTime<Utc>,
    skipped: u64,
) -> Result<Option<DateTime<Utc>>, StoreError> {
    let select = run::Entity::find()
        .select_only()
        .column(run::Column::CreatedAt)
        .filter(run::Column::AppId.eq(app.0))
        .filter(run::Column::CreatedAt.gte(from))
        .order_by_asc(run::Column::CreatedAt)
        .offset(skipped);
    Ok(select.into_tuple().one(db).await?)
}

/// Returns the time before which the app's runs are counted. Until the transaction ends, no other counts or deletes any.
pub(crate) async fn lock_cursor(
    transaction: &DatabaseTransaction,
    app: AppId,
) -> Result<DateTime<Utc>, StoreError> {
    let first = usage_cursor::ActiveModel { app_id: Set(app.0), counted_until: Set(DateTime::default()) };
    let keep =
        OnConflict::column(usage_cursor::Column::AppId).update_column(usage_cursor::Column::AppId).to_owned();
    Ok(usage_cursor::Entity::insert(first)
        .on_conflict(keep)
        .exec_with_returning(transaction)
        .await?
        .counted_until)
}

/// Adds those of `runs` that the cursor has not reached.
pub(crate) async fn add_before_deletion(
    store: &Store,
    transaction: &DatabaseTransaction,
    runs: &[Uuid],
    counted_until: DateTime<Utc>,
) -> Result<(), StoreError> {
    let ids: Vec<_> = (0..runs.len()).map(|index| format!("${}", index + 2)).collect();
    let condition = format!("runs.created_at >= $1 AND runs.id IN ({})", ids.join(", "));
    let values = [counted_until.into()].into_iter().chain(runs.iter().map(|&id| id.into()));
    add(store, transaction, &condition, values.collect()).await
}

async fn add(
    store: &Store,
    transaction: &DatabaseTransaction,
    condition: &str,
    values: Vec<Value>,
) -> Result<(), StoreError> {
    let sums = ["runs", "hybrid", "reused", "fallbacks", "prompt_tokens", "completion_tokens"];
    let upsert = format!(
        "INSERT INTO usage_totals (app_id, day, account_id, ai_profile_version, {}) {}
        ON CONFLICT (app_id, day, account_id, ai_profile_version) DO UPDATE SET {}",
        sums.join(", "),
        sum_of_runs(store.backend(), condition),
        sums.map(|sum| format!("{sum} = usage_totals.{sum} + excluded.{sum}")).join(", "),
    );
    transaction.execute_raw(store.sql(upsert, values)).await?;
    Ok(())
}

pub(crate) async fn forget_account(
    transaction: &DatabaseTransaction,
    app: AppId,
    account: &AccountId,
) -> Result<(), StoreError> {
    lock_cursor(transaction, app).await?;
    usage_total::Entity::delete_many()
        .filter(usage_total::Column::AppId.eq(app.0))
        .filter(usage_total::Column::AccountId.eq(account.as_str()))
        .exec(transaction)
        .await?;
    Ok(())
}
