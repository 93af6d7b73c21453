//! Leasing due events, and writing what came of each attempt.

use std::time::Duration;

use chrono::{DateTime, Utc};
use domain::{
    values::{
        ids::{AppId, EventId, NodeId, RunId},
        time::Timestamp,
    },
    webhook::{Acknowledgement, DeliveryError, EventState, Protocol},
};
use sea_orm::{ConnectionTrait, DbBackend, DbErr, QueryResult};
use tracing::error;
use uuid::Uuid;

use crate::{MAX_BATCH_ROWS, Store, StoreError, store::BatchStatement};

/// The events that an app's current mapping can send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneKey {
    pub app_id: AppId,
    pub protocol: Protocol,
}

/// For each lane that has a pending event, when the first is due.
pub async fn next_due(store: &Store, lanes: &[LaneKey]) -> Result<Vec<(AppId, Timestamp)>, StoreError> {
    let select = "SELECT row_id, (SELECT due_at FROM events
            WHERE app_id = row_id AND protocol = batch.protocol AND state = 'pending' ORDER BY due_at LIMIT 1)
        FROM batch";
    let mut found = Vec::new();
    for lanes in lanes.chunks(MAX_BATCH_ROWS) {
        let select = BatchStatement::new(select, lanes, |lane| lane.app_id.0)
            .column("protocol", |lane| <&str>::from(lane.protocol));
        for row in store.read(async |db| select.run(db).await).await? {
            let app = AppId(row.try_get_by_index(0)?);
            // A time that cannot be read counts as now: the claim sorts out what is due.
            let due: Option<DateTime<Utc>> =
                row.try_get_by_index(1).unwrap_or_else(|_| Some(store.now().utc()));
            found.extend(due.map(|due| (app, due.into())));
        }
    }
    Ok(found)
}

/// The right to write the result of one attempt. A redelivery or a later claim takes it away, by changing the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub(crate) token: Uuid,
    pub(crate) holder: NodeId,
    pub(crate) until: Timestamp,
}

impl Lease {
    pub fn new(holder: NodeId, until: Timestamp) -> Self {
        Self { token: Uuid::new_v4(), holder, until }
    }
}

pub struct Claimed {
    pub event_id: EventId,
    pub run_id: RunId,
    pub lease: Lease,
    /// How often an operator has had it sent again.
    pub redeliveries: i32,
    /// Those made since then.
    pub attempts: i32,
    pub body: String,
}

/// Leases the lane's events that have been due longest. One that cannot be read becomes dead, alone.
pub async fn claim(
    store: &Store,
    lane: LaneKey,
    lease: Lease,
    limit: usize,
) -> Result<Vec<Claimed>, StoreError> {
    let skip_locked = if store.backend() == DbBackend::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
    let update = format!(
        "WITH due AS MATERIALIZED (
            SELECT id FROM events WHERE app_id = $1 AND protocol = $2 AND state = 'pending' AND due_at <= $3
            ORDER BY due_at LIMIT $4 {skip_locked})
        UPDATE events SET lease = $5, leased_by = $6, due_at = $7 WHERE id IN (SELECT id FROM due)
        RETURNING id, run_id, redeliveries, attempts, body"
    );
    let values = [
        lane.app_id.0.into(),
        <&str>::from(lane.protocol).into(),
        store.now().utc().into(),
        (limit as i64).into(),
        lease.token.into(),
        lease.holder.0.into(),
        lease.until.utc().into(),
    ];
    let rows = store.write(async |db| Ok(db.query_all_raw(store.sql(update, values)).await?)).await?;

    let mut claimed = Vec::with_capacity(rows.len());
    for row in &rows {
        match read_claimed(row, lease) {
            Ok(event) => claimed.push(event),
            Err(_) => {
                bury(store, row).await.unwrap_or_else(|error| error!(%error, "an event cannot be read"))
            }
        }
    }
    Ok(claimed)
}

fn read_claimed(row: &QueryResult, lease: Lease) -> Result<Claimed, DbErr> {
    Ok(Claimed {
        event_id: EventId(row.try_get_by_index(0)?),
        run_id: RunId(row.try_get_by_index(1)?),
        redeliveries: row.try_get_by_index(2)?,
        attempts: row.try_get_by_index(3)?,
        body: row.try_get_by_index(4)?,
        lease,
    })
}

async fn bury(store: &Store, row: &QueryResult) -> Result<(), StoreError> {
    let event_id: Uuid = row.try_get_by_index(0)?;
    error!(%event_id, "an event cannot be read, and is now dead");
    let update = "UPDATE events SET state = 'dead', last_error = 'undecodable_event',
        due_at = NULL, lease = NULL, leased_by = NULL WHERE id = $1";
    store.write(async |db| Ok(db.execute_raw(store.sql(update, [event_id.into()])).await.map(drop)?)).await
}

/// Gives an event back unsent, with its attempts unused.
pub async fn release(store: &Store, event: &Claimed) -> Result<(), StoreError> {
    let update = "UPDATE events SET lease = NULL, leased_by = NULL, due_at = $3 WHERE id = $1 AND lease = $2";
    let update =
        store.sql(update, [event.event_id.0.into(), event.lease.token.into(), store.now().utc().into()]);
    store.write(async |db| Ok(db.execute_raw(update).await.map(drop)?)).await
}

/// Where an attempt leaves its event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    Delivered,
    DueAt(Timestamp),
    Dead,
}

impl Disposition {
    fn state(self) -> EventState {
        match self {
            Self::Delivered => EventState::Delivered,
            Self::DueAt(_) => EventState::Pending,
            Self::Dead => EventState::Dead,
        }
    }

    pub fn due_at(self) -> Option<Timestamp> {
        if let Self::DueAt(time) = self { Some(time) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub event_id: EventId,
    pub lease: Lease,
    pub redelivery: i32,
    pub number: i32,
    pub started_at: Timestamp,
    pub duration: Duration,
    pub http_status: Option<u16>,
    pub error: Option<DeliveryError>,
    pub acknowledgement: Option<Acknowledgement>,
    pub disposition: Disposition,
}

/// Logs every attempt, and moves on each event whose lease still holds. Doing it twice changes nothing.
pub async fn settle(store: &Store, attempts: &[Attempt]) -> Result<(), StoreError> {
    let update = "UPDATE events SET state = batch.state, attempts = batch.number, due_at = batch.due_at,
            last_error = batch.error, lease = NULL, leased_by = NULL
        FROM batch WHERE events.id = batch.row_id AND events.lease = batch.lease
        RETURNING id";
    let update = BatchStatement::new(update, attempts, |attempt| attempt.event_id.0)
        .column("lease", |attempt| attempt.lease.token)
        .column("state", |attempt| <&str>::from(attempt.disposition.state()))
        .column("number", |attempt| attempt.number)
        .column("due_at", |attempt| attempt.disposition.due_at().map(Timestamp::utc))
        .column("error", |attempt| attempt.error.map(<&str>::from));
    let log_all = "INSERT INTO delivery_attempts
            (event_id, started_at, redelivery, number, duration_ms, http_status, error, outcome)
        SELECT * FROM batch WHERE true ON CONFLICT DO NOTHING";
    let moved = store.write_guarded(update, log(log_all, attempts)).await?;

    let overtaken: Vec<_> =
        attempts.iter().filter(|attempt| !moved.contains(&attempt.event_id.0)).copied().collect();
    if !overtaken.is_empty() {
        let log_unless_erased = "INSERT INTO delivery_attempts
                (event_id, started_at, redelivery, number, duration_ms, http_status, error, outcome)
            SELECT * FROM batch WHERE EXISTS (SELECT 1 FROM events WHERE id = row_id) ON CONFLICT DO NOTHING";
        store.write(async |db| log(log_unless_erased, &overtaken).run(db).await).await?;
    }
    Ok(())
}

fn log<'a>(sql: &'static str, attempts: &'a [Attempt]) -> BatchStatement<'a, Attempt> {
    BatchStatement::new(sql, attempts, |attempt| attempt.event_id.0)
        .column("started_at", |attempt| attempt.started_at.utc())
        .column("redelivery", |attempt| attempt.redelivery)
        .column("number", |attempt| attempt.number)
        .column("duration_ms", |attempt| i32::try_from(attempt.duration.as_millis()).unwrap_or(i32::MAX))
        .column("http_status", |attempt| attempt.http_status.map(i32::from))
        .column("error", |attempt| attempt.error.map(<&str>::from))
        .column("outcome", |attempt| attempt.acknowledgement.map(<&str>::from))
}
