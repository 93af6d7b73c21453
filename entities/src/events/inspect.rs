//! Events as an operator sees them. Their bodies are not read, so a broken one can still be listed.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use domain::{
    values::{
        ids::{AppId, EventId, RunId},
        time::Timestamp,
    },
    webhook::{EventState, Protocol},
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select, sea_query::Expr,
};
use serde::Serialize;

use crate::{
    Store, StoreError,
    models::{
        decode, delivery_attempt,
        event::{Column, Entity, Model},
    },
};

#[derive(Clone, Debug, Serialize)]
pub struct EventSummary {
    pub event_id: EventId,
    pub run_id: RunId,
    pub app_id: AppId,
    pub protocol: Protocol,
    pub state: EventState,
    /// Since the last redelivery.
    pub attempts: i32,
    pub redeliveries: i32,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
    pub next_attempt_at: Option<Timestamp>,
}

impl TryFrom<Model> for EventSummary {
    type Error = StoreError;

    fn try_from(row: Model) -> Result<Self, StoreError> {
        Ok(Self {
            event_id: EventId(row.id),
            run_id: RunId(row.run_id),
            app_id: AppId(row.app_id),
            protocol: decode(&row.protocol, "events.protocol")?,
            state: decode(&row.state, "events.state")?,
            attempts: row.attempts,
            redeliveries: row.redeliveries,
            last_error: row.last_error,
            created_at: row.created_at.into(),
            next_attempt_at: row.due_at.map(Into::into),
        })
    }
}

fn without_bodies() -> Select<Entity> {
    let columns = Column::iter().filter(|column| !matches!(column, Column::Body));
    Entity::find().select_only().columns(columns).expr_as(Expr::val(""), "body")
}

#[derive(Clone, Copy, Debug, Default)]
pub struct EventFilter {
    pub state: Option<EventState>,
    pub app: Option<AppId>,
    pub after: Option<EventId>,
}

/// Oldest first, as ids grow with time.
pub async fn list(store: &Store, filter: EventFilter, limit: u64) -> Result<Vec<EventSummary>, StoreError> {
    let select = without_bodies()
        // Spelled out, since a planner cannot match a parameter to a partial index.
        .apply_if(filter.state, |select, state| select.filter(Expr::cust(format!("state = '{state}'"))))
        .apply_if(filter.app, |select, app| select.filter(Column::AppId.eq(app.0)))
        .apply_if(filter.after, |select, after| select.filter(Column::Id.gt(after.0)))
        .order_by_asc(Column::Id)
        .limit(limit);
    store.read(async |db| select.all(db).await?.into_iter().map(TryInto::try_into).collect()).await
}

#[derive(Clone, Debug, Serialize)]
pub struct EventDetail {
    #[serde(flatten)]
    pub notification: EventSummary,
    pub attempt_log: Vec<LoggedAttempt>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoggedAttempt {
    pub started_at: Timestamp,
    /// 0 for the first five attempts, then the number of the manual redelivery that this one belongs to.
    pub redelivery: i32,
    pub number: i32,
    pub duration_ms: i32,
    pub http_status: Option<i32>,
    pub error: Option<String>,
    pub outcome: Option<String>,
}

pub async fn find(store: &Store, event: EventId) -> Result<Option<EventDetail>, StoreError> {
    let attempts = delivery_attempt::Entity::find()
        .filter(delivery_attempt::Column::EventId.eq(event.0))
        .order_by_asc(delivery_attempt::Column::StartedAt);
    let logged = |row: delivery_attempt::Model| LoggedAttempt {
        started_at: row.started_at.into(),
        redelivery: row.redelivery,
        number: row.number,
        duration_ms: row.duration_ms,
        http_status: row.http_status,
        error: row.error,
        outcome: row.outcome,
    };
    store
        .read(async |db| {
            let Some(row) = without_bodies().filter(Column::Id.eq(event.0)).one(db).await? else {
                return Ok(None);
            };
            let attempt_log = attempts.all(db).await?.into_iter().map(logged).collect();
            Ok(Some(EventDetail { notification: row.try_into()?, attempt_log }))
        })
        .await
}

/// An app's events that have not been delivered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    pub pending: i64,
    pub dead: i64,
    pub oldest_pending: Option<Timestamp>,
}

pub async fn backlogs(store: &Store) -> Result<HashMap<AppId, Backlog>, StoreError> {
    let select =
        "SELECT app_id, count(*), min(created_at) FROM events WHERE state = 'pending' GROUP BY app_id
        UNION ALL SELECT app_id, count(*), NULL FROM events WHERE state = 'dead' GROUP BY app_id";
    let mut backlogs = HashMap::<_, Backlog>::new();
    for row in store.read(async |db| Ok(db.query_all_raw(store.sql(select, [])).await?)).await? {
        let backlog = backlogs.entry(AppId(row.try_get_by_index(0)?)).or_default();
        let count = row.try_get_by_index(1)?;
        match row.try_get_by_index::<Option<DateTime<Utc>>>(2)? {
            Some(oldest) => (backlog.pending, backlog.oldest_pending) = (count, Some(oldest.into())),
            None => backlog.dead = count,
        }
    }
    Ok(backlogs)
}
