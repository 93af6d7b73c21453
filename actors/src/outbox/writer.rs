//! Outbox's two batched writes: what came of attempts, and leases that are given back.

use std::time::{Duration, Instant};

use actix::{AsyncContext, Context};
use domain::values::ids::{AppId, EventId};
use entities::{
    Store, StoreError,
    events::{self, Attempt, DueQueue, Lease, QueueKey},
};
use tracing::error;

use super::{
    HeldEvent, LeasePermit, Outbox,
    dispatch::{PermitsReturned, Wake},
};
use crate::{
    Metrics,
    batch::{BatchOptions, Batcher, isolating_bad_rows, until_stored},
};

const SETTLE_SPACING: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct OutboxWriter {
    attempts: Batcher<Unwritten<Attempt>>,
    releases: Batcher<Unwritten<(EventId, Lease)>>,
}

/// A change to one event's row.
struct Unwritten<T> {
    change: T,
    app_id: AppId,
    /// Where the event waits afterwards, unless it is delivered or dead.
    waits_in: Option<DueQueue>,
    _permit: Option<LeasePermit>,
}

impl OutboxWriter {
    pub fn start(store: &Store, metrics: &Metrics, ctx: &mut Context<Outbox>) -> Self {
        let [(settling, metrics), (releasing, release_metrics)] =
            std::array::from_fn(|_| (store.clone(), metrics.clone()));
        let settle = async move |attempts: &[Attempt]| {
            let started = Instant::now();
            events::settle(&settling, attempts)
                .await
                .inspect(|()| metrics.commit("settle", started.elapsed()))
        };
        let release = async move |leases: &[_]| {
            let started = Instant::now();
            events::release(&releasing, leases)
                .await
                .inspect(|()| release_metrics.commit("release", started.elapsed()))
        };
        Self {
            attempts: batcher(SETTLE_SPACING, ctx, settle),
            releases: batcher(Duration::ZERO, ctx, release),
        }
    }

    pub fn settle(&self, HeldEvent { app_id, event, permit, .. }: HeldEvent, attempt: Attempt) {
        let retry = |due_at| DueQueue { app_id, queue: event.queue, due_at: Some(due_at) };
        let waits_in = attempt.disposition.due_at().map(retry);
        self.attempts.push(Unwritten { change: attempt, app_id, waits_in, _permit: Some(permit) });
    }

    pub fn release(&self, HeldEvent { app_id, event, permit, .. }: HeldEvent) {
        self.release_lease(app_id, event.queue, (event.event_id, event.lease), Some(permit));
    }

    pub fn release_lease(
        &self,
        app_id: AppId,
        queue: QueueKey,
        lease: (EventId, Lease),
        permit: Option<LeasePermit>,
    ) {
        let waits_in = Some(DueQueue { app_id, queue, due_at: None });
        self.releases.push(Unwritten { change: lease, app_id, waits_in, _permit: permit });
    }
}

/// Writes each batch until the database takes it, and then tells Outbox.
fn batcher<T: Copy + 'static>(
    spacing: Duration,
    ctx: &mut Context<Outbox>,
    write: impl AsyncFn(&[T]) -> Result<(), StoreError> + 'static,
) -> Batcher<Unwritten<T>> {
    let outbox = ctx.address();
    Batcher::start(BatchOptions { spacing, ..Default::default() }, async move |batch| {
        let mut batch: Vec<Unwritten<T>> = batch.into_iter().map(|queued| queued.item).collect();
        let changes: Vec<_> = batch.iter().map(|unwritten| unwritten.change).collect();
        let write_all =
            async |changes: &[T]| until_stored(|| write(changes)).await.map(|()| vec![(); changes.len()]);
        for error in isolating_bad_rows(&changes, write_all).await.into_iter().filter_map(Result::err) {
            error!(%error, "an event's row was not written, so it is sent again when its lease runs out");
        }
        outbox.do_send(Wake(batch.iter_mut().filter_map(|unwritten| unwritten.waits_in.take()).collect()));
        outbox.do_send(PermitsReturned(batch.into_iter().map(|unwritten| unwritten.app_id).collect()));
    })
}
