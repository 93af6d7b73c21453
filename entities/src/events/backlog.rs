//! Counting the events that have not been delivered.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use domain::{
    values::{ids::AppId, time::Timestamp},
    webhook::Protocol,
};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};
use uuid::Uuid;

use crate::{
    Store, StoreError,
    models::outbox::{Column, Entity, OutboxState},
};

/// An app's events that have not been delivered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    pub pending: i64,
    pub dead: i64,
    pub oldest_pending: Option<Timestamp>,
}

pub async fn backlogs(store: &Store) -> Result<HashMap<AppId, Backlog>, StoreError> {
    let select = Entity::find()
        .select_only()
        .columns([Column::AppId, Column::State])
        .column_as(Column::EventId.count(), "events")
        .column_as(Column::CreatedAt.min(), "oldest")
        .group_by(Column::AppId)
        .group_by(Column::State)
        .build(store.backend());
    let mut backlogs = HashMap::<_, Backlog>::new();
    for row in store.read(async |db| Ok(db.query_all_raw(select).await?)).await? {
        // A damaged row must not hide the rest.
        let (Ok(app), Ok(state)) = (row.try_get("", "app_id"), row.try_get("", "state")) else { continue };
        let backlog = backlogs.entry(AppId(app)).or_default();
        match state {
            OutboxState::Dead => backlog.dead = row.try_get("", "events")?,
            OutboxState::Pending => {
                backlog.pending = row.try_get("", "events")?;
                backlog.oldest_pending = row.try_get::<DateTime<Utc>>("", "oldest").ok().map(Into::into);
            }
        }
    }
    Ok(backlogs)
}

/// The protocols that each app has pending events of.
pub async fn pending_protocols(store: &Store) -> Result<HashSet<(AppId, Protocol)>, StoreError> {
    let select = Entity::find()
        .select_only()
        .columns([Column::AppId, Column::Protocol])
        .filter(Column::DueAt.is_not_null())
        .distinct()
        .into_tuple::<(Uuid, String)>();
    let rows = store.read(async |db| Ok(select.all(db).await?)).await?;
    Ok(rows.into_iter().filter_map(|(app, protocol)| Some((AppId(app), protocol.parse().ok()?))).collect())
}
