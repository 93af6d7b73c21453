//! How Recorder hands new events to Outbox.
//!
//! While an account's queue keeps up, its event is inserted already leased and goes straight into the schedule. That
//! saves the claim, which would be a fourth commit for the run.

use std::time::{Duration, Instant};

use actix::{Addr, Context, Handler, Message, MessageResult};
use domain::values::{
    ids::{AppId, EventId, NodeId},
    time::Timestamp,
};
use entities::{
    events::{Lease, LeasedEvent, QueueKey},
    runs::FinishedRun,
};

use super::{HeldEvent, LEASE, LeasePermit, Outbox};

/// Results are not held up for an Outbox that is busy or restarting. Their events are then claimed like any other.
const PERMIT_TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct OutboxHandle {
    pub outbox: Addr<Outbox>,
    pub node: NodeId,
}

/// An event that has just been committed.
pub enum NewEvent {
    Leased(HeldEvent),
    Stored {
        app_id: AppId,
        queue: QueueKey,
        due_at: Timestamp,
    },
    /// An earlier try committed it, perhaps with a lease whose permit is gone.
    Late {
        app_id: AppId,
        queue: QueueKey,
        event_id: EventId,
    },
}

#[derive(Message)]
#[rtype(result = "Vec<Option<LeasePermit>>")]
struct TakePermits(Vec<(AppId, QueueKey)>);

#[derive(Message)]
#[rtype(result = "()")]
struct HandOver(Vec<NewEvent>);

impl OutboxHandle {
    /// Recorder calls this before its commit. It returns one entry for each run, and sets the lease of those that got a permit.
    pub async fn lease(&self, runs: &mut [FinishedRun<'_>], now: Timestamp) -> Vec<Option<LeasePermit>> {
        let queues = runs.iter().map(|run| (run.identity.app_id, queue_of(run))).collect();
        let mut permits =
            self.outbox.send(TakePermits(queues)).timeout(PERMIT_TIMEOUT).await.unwrap_or_default();
        permits.resize_with(runs.len(), || None);
        for (run, _) in runs.iter_mut().zip(&permits).filter(|(_, permit)| permit.is_some()) {
            run.lease = Some(Lease::first(run.event_id, self.node, (now.utc() + LEASE).into()));
        }
        permits
    }

    /// Recorder calls this after its commit.
    pub fn hand_over(&self, events: Vec<NewEvent>) {
        self.outbox.do_send(HandOver(events));
    }
}

impl NewEvent {
    pub fn of(run: FinishedRun, permit: Option<LeasePermit>) -> Self {
        let (app_id, queue) = (run.identity.app_id, queue_of(&run));
        let Some((lease, permit)) = run.lease.zip(permit) else {
            return Self::Stored { app_id, queue, due_at: run.finished_at };
        };
        let event = LeasedEvent {
            event_id: run.event_id,
            run_id: run.identity.run_id,
            queue,
            lease,
            due_at: Some(run.finished_at),
            redeliveries: 0,
            attempts: 0,
            body: run.event_body,
        };
        Self::Leased(HeldEvent { app_id, protocol: run.protocol, event, permit })
    }

    pub fn late(run: &FinishedRun) -> Self {
        Self::Late { app_id: run.identity.app_id, queue: queue_of(run), event_id: run.event_id }
    }
}

fn queue_of(run: &FinishedRun) -> QueueKey {
    QueueKey { account: run.identity.account_id.as_str().into(), priority: run.priority }
}

impl Handler<TakePermits> for Outbox {
    type Result = MessageResult<TakePermits>;

    fn handle(&mut self, TakePermits(queues): TakePermits, _: &mut Context<Self>) -> Self::Result {
        MessageResult(queues.iter().map(|(app, queue)| self.permit_for_new_event(*app, queue)).collect())
    }
}

impl Handler<HandOver> for Outbox {
    type Result = ();

    fn handle(&mut self, HandOver(events): HandOver, ctx: &mut Context<Self>) {
        let (now, mut apps) = (self.sender.store.now(), Vec::new());
        for event in events {
            match event {
                NewEvent::Leased(held) => {
                    apps.push(held.app_id);
                    self.app(held.app_id).schedule.add_ready(&held.event.queue.clone(), held, Instant::now());
                }
                NewEvent::Stored { app_id, queue, due_at } => {
                    apps.push(app_id);
                    self.app(app_id).schedule.add_stored(&queue, Some(due_at.min(now)));
                }
                NewEvent::Late { app_id, queue, event_id } => {
                    let lease = Lease::first(event_id, self.node, now);
                    self.writer.release_lease(app_id, queue, (event_id, lease), None);
                }
            }
        }
        self.dispatch_all(apps, ctx);
    }
}
