//! Deleting the runs that have outlived the retention period.

use std::time::Duration;

use chrono::{DateTime, Utc};
use domain::{values::ids::AppId, webhook::RetrySchedule};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, JoinType, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    RelationTrait,
    sea_query::{Expr, ExprTrait},
};
use serde_json::json;
use uuid::Uuid;

use super::batch::{self, BATCH_RUNS, Deleted};
use crate::{
    Store, StoreError,
    admins::attempts,
    apps,
    audit::{Action, Author, Entry},
    models::{
        outbox, result,
        run::{Column, Entity, Relation},
    },
    studies,
};

#[derive(Clone, Copy, Debug)]
pub struct ExpiryPolicy {
    pub retention: Duration,
    /// How much longer a run is kept while its event is still being attempted.
    pub delivery_grace: Duration,
}

impl ExpiryPolicy {
    pub fn new(retention: Duration, retries: &RetrySchedule) -> Self {
        Self { retention, delivery_grace: retries.longest() }
    }
}

/// What one commit deleted of an app's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expired {
    pub app_id: AppId,
    pub runs: u64,
    /// The events among theirs that no receiver ever acknowledged. An audit entry counts these too.
    pub undelivered_events: u64,
}

/// Deletes every app's expired runs in several commits, and reports each commit. Expired studies and login
/// attempts go too.
pub async fn expire(
    store: &Store,
    author: &Author,
    policy: ExpiryPolicy,
    mut report: impl FnMut(Expired),
) -> Result<(), StoreError> {
    // One app's trouble does not keep the others' runs.
    let mut first_error = Ok(());
    for app in apps::list(store).await? {
        match expire_app(store, author, app.app_id, policy, &mut report).await {
            Err(error) if error.is_transient() => return Err(error),
            result => first_error = first_error.and(result),
        }
    }
    first_error = first_error.and(studies::expire(store, policy.retention).await);
    attempts::forget_expired(store).await.and(first_error)
}

async fn expire_app(
    store: &Store,
    author: &Author,
    app_id: AppId,
    policy: ExpiryPolicy,
    report: &mut impl FnMut(Expired),
) -> Result<(), StoreError> {
    let entry = Entry::new(store, author, Action::EventsExpired, app_id);
    let (mut after, mut undelivered) = (None, 0);
    loop {
        let mut old_runs = next_old_runs(store, app_id, policy, after).await?;
        batch::limit_bytes(&mut old_runs, |run| run.bytes);
        let Some(last) = old_runs.last() else { return Ok(()) };
        after = Some((last.created_at, last.id));

        let grace_ended = store.now().utc() - policy.retention - policy.delivery_grace;
        let may_go = |run: &&OldRun| run.has_ended && (!run.event_is_pending || run.created_at < grace_ended);
        let runs: Vec<_> = old_runs.iter().filter(may_go).map(|run| run.id).collect();
        if runs.is_empty() {
            continue;
        }
        let deleted = batch::delete(store, app_id, &runs, async |transaction, deleted| {
            match deleted.undelivered_events {
                0 => Ok(()),
                events => entry.write_with(transaction, json!({ "events": undelivered + events })).await,
            }
        });
        let Deleted { runs, undelivered_events, .. } = deleted.await?;
        undelivered += undelivered_events;
        report(Expired { app_id, runs, undelivered_events });
    }
}

/// A run that is older than the retention period.
#[derive(FromQueryResult)]
struct OldRun {
    id: Uuid,
    created_at: DateTime<Utc>,
    bytes: i64,
    has_ended: bool,
    event_is_pending: bool,
}

async fn next_old_runs(
    store: &Store,
    app: AppId,
    policy: ExpiryPolicy,
    after: Option<(DateTime<Utc>, Uuid)>,
) -> Result<Vec<OldRun>, StoreError> {
    let position =
        Expr::tuple([Column::CreatedAt, Column::Id].map(|column| Expr::col(column.as_column_ref())));
    let select = Entity::find()
        .select_only()
        .columns([Column::Id, Column::CreatedAt])
        .expr_as(Expr::cust(batch::SNAPSHOT_BYTES), "bytes")
        .expr_as(result::Column::RunId.is_not_null(), "has_ended")
        .expr_as(outbox::Column::DueAt.is_not_null(), "event_is_pending")
        .join(JoinType::LeftJoin, Relation::Result.def())
        .join(JoinType::LeftJoin, result::Relation::Outbox.def())
        .filter(Column::AppId.eq(app.0))
        .filter(Column::CreatedAt.lt(store.now().utc() - policy.retention))
        .apply_if(after, |select, (time, id)| {
            select.filter(position.gt(Expr::tuple([Expr::val(time), Expr::val(id)])))
        })
        .order_by_asc(Column::CreatedAt)
        .order_by_asc(Column::Id)
        .limit(BATCH_RUNS);
    store.read(async |db| Ok(select.into_model().all(db).await?)).await
}
