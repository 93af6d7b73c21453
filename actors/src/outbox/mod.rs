//! Outbox sends due events, in turn by account, and at most `DELIVERY_CONCURRENCY` at once to each app.
//!
//! It owns one [`DeliverySchedule`] for each app, and the [`LeasePermit`]s that limit how many events are in memory. The rest
//! of a backlog stays in the database. A receiver that hangs holds its own app's deliveries and their sockets, and its
//! backlog takes room in the database, but no other app's events wait for it.
//!
//! Recorder sends it new events through an [`OutboxHandle`]. A poll each second finds retries, redeliveries and other
//! nodes' events. It also takes [`RedeliverDead`], and [`Close`] and [`IsIdle`] for a drain.
//!
//! Attempts, claims and writes run as tasks that report back by message, so they outlive a restart. A panic can leave a
//! schedule half changed, so a restart gives back the events that wait and starts each schedule afresh. An event that
//! the panic itself dropped is sent when its lease has run out.

mod catch_up;
mod dispatch;
mod handle;
mod schedule;
mod sender;
mod writer;

use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use actix::{Actor, Context, Handler, Message, ResponseFuture, Supervised};
use domain::{
    values::ids::{AppId, NodeId},
    webhook::{ATTEMPT_TIMEOUT, Protocol},
};
use entities::{
    audit::Author,
    events::{self, LeasedEvent, QueueKey},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::{error, info, warn};

use self::{catch_up::RecentAttempts, schedule::DeliverySchedule, writer::OutboxWriter};
pub use self::{
    handle::{NewEvent, OutboxHandle},
    sender::WebhookSender,
};
use crate::supervisor::long_lived;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A lease covers an attempt, and ample time to write what came of it. A dead node's leases are ended sooner, by Recovery.
const LEASE: Duration = ATTEMPT_TIMEOUT.saturating_mul(2);
/// For each event being sent, this many may be leased: also those about to go, and those whose attempt is being written.
const LEASES_PER_DELIVERY: usize = 16;
/// New events leave this many of each delivery's leases to claims, so that they cannot starve a stored backlog.
const LEASES_KEPT_FOR_CLAIMS: usize = 2;

/// The right to hold one event's lease. It is dropped once the event's row has been written again.
pub struct LeasePermit {
    _permit: OwnedSemaphorePermit,
    /// The statement that leased the event began after this time, so the event had not been erased by then.
    taken_at: Instant,
}

/// An event that this node has leased.
pub struct HeldEvent {
    app_id: AppId,
    protocol: Protocol,
    event: LeasedEvent,
    permit: LeasePermit,
}

/// Gives every dead event five new attempts.
#[derive(Message)]
#[rtype(result = "()")]
pub struct RedeliverDead;

/// Attempts in flight go on, and no new one starts.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Close;

/// Outbox answers true if no event is being claimed, sent or written.
#[derive(Message)]
#[rtype(result = "bool")]
pub struct IsIdle;

pub struct Outbox {
    sender: WebhookSender,
    writer: OutboxWriter,
    node: NodeId,
    concurrency: usize,
    apps: HashMap<AppId, AppDeliveries>,
    is_closed: bool,
    is_watching_waits: bool,
}

/// Stands for the time between two restarts.
type Era = Arc<()>;

struct AppDeliveries {
    schedule: DeliverySchedule<HeldEvent>,
    /// Each attempt and claim holds a copy of this until it has reported back.
    era: Era,
    /// The era that the last restart ended. Nothing new starts while its tasks run, as the schedule does not count them.
    past_era: Weak<()>,
    leases: Arc<Semaphore>,
    recent: RecentAttempts,
}

long_lived!(Outbox, "outbox");

impl Outbox {
    pub fn new(sender: WebhookSender, node: NodeId, concurrency: usize) -> Self {
        let (writer, apps) = Default::default();
        Self { sender, writer, node, concurrency, apps, is_closed: false, is_watching_waits: false }
    }

    fn app(&mut self, app: AppId) -> &mut AppDeliveries {
        self.apps.entry(app).or_insert_with(|| AppDeliveries {
            schedule: DeliverySchedule::new(self.concurrency),
            era: Era::default(),
            past_era: Weak::new(),
            leases: Arc::new(Semaphore::new(self.concurrency * LEASES_PER_DELIVERY)),
            recent: RecentAttempts::default(),
        })
    }

    fn permit_for_new_event(&mut self, app: AppId, queue: &QueueKey) -> Option<LeasePermit> {
        let (is_closed, kept) = (self.is_closed, self.concurrency * LEASES_KEPT_FOR_CLAIMS);
        let app = self.app(app);
        let has_room =
            app.leases.available_permits() > kept && app.schedule.is_keeping_up(queue, Instant::now());
        (has_room && !is_closed).then(|| app.take_permit())?
    }
}

impl AppDeliveries {
    /// Returns the schedule if it is the one that started a task of this era.
    fn schedule_of(&mut self, era: Era) -> Option<&mut DeliverySchedule<HeldEvent>> {
        Arc::ptr_eq(&era, &self.era).then_some(&mut self.schedule)
    }

    fn has_tasks_of_past_era(&self) -> bool {
        self.past_era.strong_count() > 0
    }

    fn take_permit(&self) -> Option<LeasePermit> {
        Some(LeasePermit { _permit: self.leases.clone().try_acquire_owned().ok()?, taken_at: Instant::now() })
    }
}

impl Actor for Outbox {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.writer = OutboxWriter::start(&self.sender.store, &self.sender.metrics, ctx);
        self.is_watching_waits = false;
        self.release_overdue(ctx);
        self.poll(ctx);
    }
}

impl Supervised for Outbox {
    fn restarting(&mut self, _: &mut Context<Self>) {
        for app in self.apps.values_mut() {
            let mut schedule = mem::replace(&mut app.schedule, DeliverySchedule::new(self.concurrency));
            let waiting = schedule.take_overdue(Duration::ZERO, Instant::now());
            waiting.into_iter().for_each(|held| self.writer.release(held));
            if !app.has_tasks_of_past_era() {
                app.past_era = Arc::downgrade(&mem::take(&mut app.era));
            }
        }
    }
}

impl Handler<Close> for Outbox {
    type Result = ();

    fn handle(&mut self, _: Close, ctx: &mut Context<Self>) {
        self.is_closed = true;
        self.release_overdue(ctx);
    }
}

impl Handler<IsIdle> for Outbox {
    type Result = bool;

    fn handle(&mut self, _: IsIdle, _: &mut Context<Self>) -> bool {
        self.apps.values().all(|app| app.leases.available_permits() == self.concurrency * LEASES_PER_DELIVERY)
    }
}

impl Handler<RedeliverDead> for Outbox {
    type Result = ResponseFuture<()>;

    fn handle(&mut self, _: RedeliverDead, _: &mut Context<Self>) -> Self::Result {
        let store = self.sender.store.clone();
        Box::pin(async move {
            match events::redeliver_dead(&store, &Author::Signal, None).await {
                Ok(done) => {
                    done.damaged.iter().for_each(|error| error!(%error, "an event cannot be redelivered"));
                    info!(events = done.events, "dead events are due again");
                }
                Err(error) => warn!(%error, "cannot redeliver the dead events. Send the signal again"),
            }
        })
    }
}

#[cfg(test)]
mod tests;
