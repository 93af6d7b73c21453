//! Giving events five new attempts.

use domain::{
    values::ids::{AppId, EventId},
    webhook::EventState,
};
use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, UpdateMany,
    sea_query::{Expr, ExprTrait},
};
use serde_json::json;
use uuid::Uuid;

use super::{EventFilter, list};
use crate::{
    MAX_BATCH_ROWS, Store, StoreError,
    audit::{Action, Author, Entry},
    models::event::{Column, Entity},
};

/// Clearing the lease keeps an attempt in flight from undoing this.
fn restart(store: &Store) -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::State, "pending".into())
        .col_expr(Column::DueAt, store.now().utc().into())
        .col_expr(Column::Attempts, 0.into())
        .col_expr(Column::Redeliveries, Expr::col(Column::Redeliveries).add(1))
        .col_expr(Column::Lease, None::<Uuid>.into())
        .col_expr(Column::LeasedBy, None::<Uuid>.into())
}

/// Whatever its state. Gives whether there is such an event.
pub async fn redeliver(store: &Store, author: &Author, event: EventId) -> Result<bool, StoreError> {
    store
        .transaction(async |transaction| {
            let found =
                restart(store).filter(Column::Id.eq(event.0)).exec(transaction).await?.rows_affected > 0;
            if found {
                let entry = Entry::new(store, author, Action::EventsRedelivered, event);
                entry.write_with(transaction, json!({ "events": 1 })).await?;
            }
            Ok(found)
        })
        .await
}

/// Gives how many there were. It goes through them once, so one that dies again meanwhile stays dead.
pub async fn redeliver_dead(store: &Store, author: &Author, app: Option<AppId>) -> Result<u64, StoreError> {
    let subject = app.map_or_else(|| "all apps".into(), |app| app.to_string());
    let entry = Entry::new(store, author, Action::EventsRedelivered, subject);
    let mut filter = EventFilter { state: Some(EventState::Dead), app, after: None };
    let mut count = 0;
    loop {
        let page = list(store, filter, MAX_BATCH_ROWS as u64).await?;
        let Some(last) = page.last() else { return Ok(count) };
        filter.after = Some(last.event_id);
        let update = restart(store)
            .filter(Column::Id.is_in(page.iter().map(|event| event.event_id.0)))
            .filter(Column::State.eq("dead"));
        store
            .transaction(async |transaction| {
                count += update.exec(transaction).await?.rows_affected;
                entry.write_with(transaction, json!({ "events": count })).await
            })
            .await?;
    }
}
