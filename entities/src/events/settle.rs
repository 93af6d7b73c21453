//! Writing what came of each attempt.

use std::time::Duration;

use domain::{
    values::{ids::EventId, time::Timestamp},
    webhook::{Acknowledgement, DeliveryError},
};
use sea_orm::DbBackend;

use super::Lease;
use crate::{Store, StoreError, store::BatchStatement};

const DELETE_DELIVERED: &str = "DELETE FROM outbox
    WHERE event_id IN_BATCH AND ((event_id, lease) IN (SELECT key, lease FROM batch)) IS TRUE
    RETURNING event_id";
const UPDATE_FAILED: &str =
    "UPDATE outbox SET attempts = batch.number, due_at = batch.due_at, last_error = batch.error,
        not_before = batch.not_before,
        state = CASE WHEN batch.due_at IS NULL THEN 'dead' ELSE 'pending' END, lease = NULL, leased_by = NULL
    FROM batch WHERE event_id IN_BATCH AND event_id = batch.key AND outbox.lease = batch.lease
    RETURNING event_id";

macro_rules! log_attempts {
    ($($rest:literal)?) => {
        concat!(
            "INSERT INTO delivery_attempts
                (event_id, started_at, redelivery, number, duration_ms, http_status, error, outcome)
            SELECT key, started_at, redelivery, number, duration_ms, http_status, error, outcome FROM batch ",
            $($rest)?
        )
    };
}

/// Where an attempt leaves its event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    Delivered,
    DueAt(Timestamp),
    Dead,
}

impl Disposition {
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
    /// The end of the wait that the receiver asked for with `Retry-After`.
    pub not_before: Option<Timestamp>,
}

/// Logs every attempt, and moves on each event whose lease still holds. Doing it twice changes nothing.
///
/// It takes up to three commits: for the delivered events, for the failed ones, and for those whose lease was lost.
pub async fn settle(store: &Store, attempts: &[Attempt]) -> Result<(), StoreError> {
    let (delivered, failed): (Vec<Attempt>, Vec<Attempt>) =
        attempts.iter().partition(|attempt| attempt.disposition == Disposition::Delivered);
    let guard = |sql, attempts| {
        BatchStatement::new(sql, attempts, |attempt: &Attempt| attempt.event_id.0)
            .column("lease", |attempt| attempt.lease.token)
    };
    let follow_up = |attempts| [log(log_attempts!(), attempts).for_returned("event_id")];

    let mut moved = store.write_guarded(guard(DELETE_DELIVERED, &delivered), &follow_up(&delivered)).await?;
    let update = guard(UPDATE_FAILED, &failed)
        .column("number", |attempt| attempt.number)
        .column("due_at", |attempt| attempt.disposition.due_at().map(Timestamp::utc))
        .column("not_before", |attempt| attempt.not_before.map(Timestamp::utc))
        .column("error", |attempt| attempt.error.map(<&str>::from));
    moved.extend(store.write_guarded(update, &follow_up(&failed)).await?);

    let lease_lost: Vec<_> =
        attempts.iter().filter(|attempt| !moved.contains(&attempt.event_id.0)).copied().collect();
    if lease_lost.is_empty() {
        return Ok(());
    }
    // The lock keeps an erasure from passing between the check and the insert.
    let unless_erased = match store.backend() {
        DbBackend::Sqlite => {
            log_attempts!("WHERE EXISTS (SELECT 1 FROM results WHERE event_id = key) ON CONFLICT DO NOTHING")
        }
        _ => log_attempts!(
            "WHERE EXISTS (SELECT 1 FROM results WHERE event_id = key FOR KEY SHARE) ON CONFLICT DO NOTHING"
        ),
    };
    store.write(async |db| log(unless_erased, &lease_lost).run(db).await.map(drop)).await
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
