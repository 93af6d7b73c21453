//! Deleting the runs that have outlived the retention period.

use std::time::Duration;

use chrono::{DateTime, Utc};
use domain::{values::ids::AppId, webhook::RetrySchedule};
use sea_orm::{
    ColumnTrait, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect, QueryTrait, RelationTrait,
    sea_query::{Expr, ExprTrait},
};
use serde_json::json;
use uuid::Uuid;

use super::batch::{self, BATCH_RUNS};
use crate::{
    Store, StoreError,
    admins::attempts,
    apps,
    audit::{Action, Author, Entry},
    models::{
        outbox, result,
        run::{Column, Entity, Relation},
    },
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

/// Deletes every app's expired runs in several commits, and reports each commit. Expired login attempts go too.
pub async fn expire(
    store: &Store,
    author: &Author,
    policy: ExpiryPolicy,
    mut report: impl FnMut(Expired),
) -> Result<(), StoreError> {
    for app_id in apps::list(store).await?.into_iter().map(|app| app.app_id) {
        let entry = Entry::new(store, author, Action::EventsExpired, app_id);
        let (mut after, mut undelivered) = (None, 0);
        loop {
            let candidates = next_candidates(store, app_id, policy, after).await?;
            let Some(&(id, created_at, ..)) = candidates.last() else { break };
            after = Some((created_at, id));

            let grace_ended = store.now().utc() - policy.retention - policy.delivery_grace;
            let may_go = |&(id, created_at, has_ended, is_pending): &Candidate| {
                (has_ended && (!is_pending || created_at < grace_ended)).then_some(id)
            };
            let runs: Vec<_> = candidates.iter().filter_map(may_go).collect();
            if runs.is_empty() {
                continue;
            }
            let deleted = batch::delete(store, app_id, &runs, async |transaction, deleted| {
                match deleted.undelivered_events {
                    0 => Ok(()),
                    events => entry.write_with(transaction, json!({ "events": undelivered + events })).await,
                }
            });
            let batch::Deleted { runs, undelivered_events } = deleted.await?;
            undelivered += undelivered_events;
            report(Expired { app_id, runs, undelivered_events });
        }
    }
    attempts::forget_expired(store).await
}

/// A run's id and time, whether it has ended, and whether its event is pending.
type Candidate = (Uuid, DateTime<Utc>, bool, bool);

async fn next_candidates(
    store: &Store,
    app: AppId,
    policy: ExpiryPolicy,
    after: Option<(DateTime<Utc>, Uuid)>,
) -> Result<Vec<Candidate>, StoreError> {
    let position =
        Expr::tuple([Column::CreatedAt, Column::Id].map(|column| Expr::col(column.as_column_ref())));
    let select = Entity::find()
        .select_only()
        .columns([Column::Id, Column::CreatedAt])
        .expr_as(result::Column::RunId.is_not_null(), "has_ended")
        .expr_as(outbox::Column::DueAt.is_not_null(), "is_pending")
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
    store.read(async |db| Ok(select.into_tuple().all(db).await?)).await
}
