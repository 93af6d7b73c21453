//! Giving events five new attempts.

use domain::{
    values::ids::{AppId, EventId},
    webhook::EventState,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, UpdateMany,
    sea_query::{Expr, ExprTrait},
};
use serde_json::json;
use uuid::Uuid;

use super::{DamagedEvent, EventFilter, list, without_lease};
use crate::{
    MAX_BATCH_ROWS, Store, StoreError,
    audit::{Action, Author, Entry},
    models::{
        outbox::{Column, Entity, OutboxState},
        result,
    },
};

/// This statement puts a delivered event back into the outbox.
const REQUEUE: &str =
    "INSERT INTO outbox (event_id, run_id, app_id, created_at, due_at, account_id, protocol, priority,
        state, redeliveries)
    SELECT event_id, run_id, results.app_id, finished_at, $2, account_id, protocol, priority, 'pending',
        1 + coalesce((SELECT max(redelivery) FROM delivery_attempts WHERE event_id = $1), 0)
    FROM results JOIN runs ON runs.id = run_id WHERE event_id = $1";

/// Clearing the lease keeps an attempt in flight from undoing this.
fn restart(store: &Store) -> UpdateMany<Entity> {
    without_lease()
        .col_expr(Column::State, OutboxState::Pending.into())
        .col_expr(Column::DueAt, store.now().utc().into())
        .col_expr(Column::Attempts, 0.into())
        .col_expr(Column::BroughtForward, false.into())
        .col_expr(Column::Redeliveries, Expr::col(Column::Redeliveries).add(1))
}

/// Works whatever the event's state. Returns false if there is no such event.
pub async fn redeliver(store: &Store, author: &Author, event: EventId) -> Result<bool, StoreError> {
    // The lock keeps out an erasure, and another redelivery.
    let locked = result::Entity::find()
        .select_only()
        .column(result::Column::EventId)
        .filter(result::Column::EventId.eq(event.0))
        .lock_exclusive()
        .into_tuple::<Uuid>();
    store
        .transaction(async |transaction| {
            if locked.one(transaction).await?.is_none() {
                return Ok(false);
            }
            if restart(store).filter(Column::EventId.eq(event.0)).exec(transaction).await?.rows_affected == 0
            {
                transaction
                    .execute_raw(store.sql(REQUEUE, [event.0.into(), store.now().utc().into()]))
                    .await?;
            }
            let entry = Entry::new(store, author, Action::EventsRedelivered, event);
            entry.write_with(transaction, json!({ "events": 1 })).await?;
            Ok(true)
        })
        .await
}

#[derive(Debug, Default)]
pub struct Redelivery {
    pub events: u64,
    /// These events stay dead.
    pub damaged: Vec<DamagedEvent>,
}

/// Goes through the dead events once, with a commit for each page. One that dies again meanwhile stays dead.
pub async fn redeliver_dead(
    store: &Store,
    author: &Author,
    app: Option<AppId>,
) -> Result<Redelivery, StoreError> {
    let subject = app.map_or_else(|| "all apps".into(), |app| app.to_string());
    let entry = Entry::new(store, author, Action::EventsRedelivered, subject);
    let mut filter = EventFilter { state: Some(EventState::Dead), app, ..Default::default() };
    let mut done = Redelivery::default();
    loop {
        let page = list(store, &filter, MAX_BATCH_ROWS as u64).await?;
        done.damaged.extend(page.damaged);
        let Some(last) = page.last else { return Ok(done) };
        filter.after = Some(last);
        let update = restart(store)
            .filter(Column::EventId.is_in(page.events.iter().map(|event| event.event_id.0)))
            .filter(Column::State.eq(OutboxState::Dead));
        store
            .transaction(async |transaction| {
                done.events += update.exec(transaction).await?.rows_affected;
                entry.write_with(transaction, json!({ "events": done.events })).await
            })
            .await?;
    }
}
