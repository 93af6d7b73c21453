//! Leasing due events, a chosen number from each of several queues.

use chrono::{DateTime, Utc};
use domain::values::{
    ids::{EventId, RunId},
    time::Timestamp,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseConnection, DbBackend, EntityTrait, FromQueryResult, QueryFilter,
    QueryResult,
};
use tracing::error;
use uuid::Uuid;

use super::{Destination, Lease, QueueKey, without_lease};
use crate::{
    Store, StoreError,
    models::outbox::{Column, Entity, OutboxState},
};

const CLAIM_ON_POSTGRES: &str = "WITH due AS MATERIALIZED (
        SELECT found.* FROM unnest((SELECT $4)::text[], $5, $6, $7) AS queue (account_id, priority, due_from, wanted),
        LATERAL (SELECT event_id, run_id, account_id, priority, due_at, redeliveries, attempts FROM outbox
            WHERE app_id = $1 AND protocol = $2 AND account_id = queue.account_id AND priority = queue.priority
                AND due_at BETWEEN coalesce(queue.due_from, '-infinity') AND $3
            ORDER BY due_at LIMIT queue.wanted FOR UPDATE SKIP LOCKED) AS found
    ), leased AS (
        UPDATE outbox SET lease = $8, leased_by = $9, due_at = $10
        WHERE event_id = ANY (ARRAY(SELECT event_id FROM due))
    )
    SELECT *, (SELECT event_body FROM results WHERE run_id = due.run_id) AS body FROM due ORDER BY due_at";

const DUE_ON_SQLITE: &str = "SELECT event_id, run_id, account_id, priority, due_at, redeliveries, attempts,
        (SELECT event_body FROM results WHERE run_id = outbox.run_id) AS body
    FROM outbox WHERE app_id = $1 AND protocol = $2 AND account_id = $4 AND priority = $5
        AND due_at BETWEEN coalesce($6, '') AND $3
    ORDER BY due_at LIMIT $7";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClaimRequest {
    pub queue: QueueKey,
    /// Where in the queue to start. While a long transaction is open, PostgreSQL keeps the index entries of the events
    /// that have been sent, and a claim from the start would read them all again.
    pub due_from: Option<Timestamp>,
    pub count: usize,
}

#[derive(Clone, Debug)]
pub struct LeasedEvent {
    pub event_id: EventId,
    pub run_id: RunId,
    pub queue: QueueKey,
    pub lease: Lease,
    /// The time at which the event became due, or `None` if that time cannot be read.
    pub due_at: Option<Timestamp>,
    /// How often an operator has had it sent again.
    pub redeliveries: i32,
    /// The attempts made since the last redelivery.
    pub attempts: i32,
    pub body: String,
}

/// Leases each queue's events that have been due longest. One that cannot be read becomes dead, alone.
pub async fn claim(
    store: &Store,
    destination: Destination,
    requests: &[ClaimRequest],
    lease: Lease,
) -> Result<Vec<LeasedEvent>, StoreError> {
    let rows = match store.backend() {
        DbBackend::Sqlite => claim_on_sqlite(store, destination, requests, lease).await?,
        _ => {
            store
                .write(async |db| claim_on_postgres(db, destination, requests, lease, store.now()).await)
                .await?
        }
    };
    let mut events = Vec::with_capacity(rows.len());
    for row in &rows {
        match read_event(row, lease) {
            Some(event) => events.push(event),
            None => {
                mark_dead(store, row).await.unwrap_or_else(|error| error!(%error, "an event cannot be read"))
            }
        }
    }
    Ok(events)
}

async fn claim_on_postgres(
    db: &DatabaseConnection,
    destination: Destination,
    requests: &[ClaimRequest],
    lease: Lease,
    now: Timestamp,
) -> Result<Vec<QueryResult>, StoreError> {
    let query = sqlx::query(CLAIM_ON_POSTGRES)
        .bind(destination.app_id.0)
        .bind(<&str>::from(destination.protocol))
        .bind(now.utc())
        .bind(requests.iter().map(|request| request.queue.account.as_str()).collect::<Vec<_>>())
        .bind(requests.iter().map(|request| <&str>::from(request.queue.priority)).collect::<Vec<_>>())
        .bind(requests.iter().map(|request| request.due_from.map(Timestamp::utc)).collect::<Vec<_>>())
        .bind(requests.iter().map(|request| request.count as i64).collect::<Vec<_>>())
        .bind(lease.token)
        .bind(lease.holder.0)
        .bind(lease.until.utc());
    Ok(query.fetch_all(db.get_postgres_connection_pool()).await?.into_iter().map(Into::into).collect())
}

async fn claim_on_sqlite(
    store: &Store,
    destination: Destination,
    requests: &[ClaimRequest],
    lease: Lease,
) -> Result<Vec<QueryResult>, StoreError> {
    let due = |request: &ClaimRequest| {
        let values = [
            destination.app_id.0.into(),
            <&str>::from(destination.protocol).into(),
            store.now().utc().into(),
            request.queue.account.as_str().into(),
            <&str>::from(request.queue.priority).into(),
            request.due_from.map(Timestamp::utc).into(),
            (request.count as i64).into(),
        ];
        store.sql(DUE_ON_SQLITE, values)
    };
    store
        .transaction(async |transaction| {
            let mut rows = Vec::new();
            for request in requests {
                rows.extend(transaction.query_all_raw(due(request)).await?);
            }
            let ids = rows.iter().filter_map(|row| row.try_get::<Uuid>("", "event_id").ok());
            Entity::update_many()
                .col_expr(Column::Lease, lease.token.into())
                .col_expr(Column::LeasedBy, lease.holder.0.into())
                .col_expr(Column::DueAt, lease.until.utc().into())
                .filter(Column::EventId.is_in(ids))
                .exec(transaction)
                .await?;
            Ok(rows)
        })
        .await
}

#[derive(FromQueryResult)]
struct ClaimedRow {
    event_id: Uuid,
    run_id: Uuid,
    account_id: String,
    priority: String,
    redeliveries: i32,
    attempts: i32,
    body: String,
}

fn read_event(row: &QueryResult, lease: Lease) -> Option<LeasedEvent> {
    let due_at = row.try_get::<DateTime<Utc>>("", "due_at").ok().map(Into::into);
    let row = ClaimedRow::from_query_result(row, "").ok().filter(|row| !row.body.is_empty())?;
    Some(LeasedEvent {
        event_id: EventId(row.event_id),
        run_id: RunId(row.run_id),
        queue: QueueKey { account: row.account_id, priority: row.priority.parse().ok()? },
        lease,
        due_at,
        redeliveries: row.redeliveries,
        attempts: row.attempts,
        body: row.body,
    })
}

async fn mark_dead(store: &Store, row: &QueryResult) -> Result<(), StoreError> {
    let event_id: Uuid = row.try_get("", "event_id")?;
    error!(%event_id, "an event cannot be read, and is now dead");
    let update = without_lease()
        .col_expr(Column::State, OutboxState::Dead.into())
        .col_expr(Column::DueAt, None::<DateTime<Utc>>.into())
        .col_expr(Column::LastError, "undecodable_event".into())
        .filter(Column::EventId.eq(event_id));
    store.write(async |db| Ok(update.exec(db).await.map(drop)?)).await
}
