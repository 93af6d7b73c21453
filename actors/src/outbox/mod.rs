//! Outbox: sends due events, through one bounded lane per app.
//!
//! The backlog stays in the database. An event is leased only while it holds a place in its lane, so a hung receiver
//! ties up its own lane and nothing else, and a mass redelivery reaches a receiver no faster than the lane allows.
//! New events come through the [`OutboxHandle`]. The poll finds retries, redeliveries and other nodes' events.

mod courier;
mod handle;
mod lanes;

use std::time::Duration;

use actix::{
    Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, ResponseFuture, Supervised, WrapFuture,
};
pub use courier::Courier;
use domain::{
    values::{
        ids::{AppId, NodeId},
        time::Timestamp,
    },
    webhook::ATTEMPT_TIMEOUT,
};
use entities::{
    StoreError,
    audit::Author,
    events::{self, Attempt, Claimed, LaneKey, Lease},
};
pub use handle::OutboxHandle;
pub use lanes::Lanes;
use tracing::{debug, info, warn};

use self::lanes::Place;
use crate::{
    batcher::{BatchResponse, Batcher, isolating_bad_rows},
    supervisor::long_lived,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const SETTLE_PACE: Duration = Duration::from_millis(40);
/// An attempt, and ample time to write what came of it. A dead node's leases are ended sooner, by Recovery.
const LEASE: Duration = ATTEMPT_TIMEOUT.saturating_mul(2);

/// The app may have an event due.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Wake(pub AppId);

/// Gives every dead event five new attempts.
#[derive(Message)]
#[rtype(result = "()")]
pub struct RedeliverDead;

/// An event that this node has leased.
#[derive(Message)]
#[rtype(result = "()")]
struct Deliver {
    lane: LaneKey,
    event: Claimed,
    place: Place,
}

/// From a courier, whose place in the lane is free again.
#[derive(Message)]
#[rtype(result = "Result<(), StoreError>")]
struct Settle(AppId, Attempt);

pub struct Outbox {
    courier: Courier,
    node: NodeId,
    lanes: Lanes,
    settlements: Batcher<Attempt, Result<(), StoreError>>,
}

long_lived!(Outbox, "outbox");

impl Outbox {
    pub fn new(courier: Courier, node: NodeId, lanes: Lanes) -> Self {
        Self { courier, node, lanes, settlements: Batcher::default() }
    }

    fn poll(&mut self, ctx: &mut Context<Self>) {
        let (store, lanes) = (self.courier.store.clone(), self.courier.routing.lanes());
        let next_due = async move { events::next_due(&store, &lanes).await };
        ctx.spawn(next_due.into_actor(self).map(|next_due, this, ctx| {
            for (app, due_at) in
                next_due.inspect_err(|error| debug!(%error, "cannot poll")).unwrap_or_default()
            {
                this.wake_at(app, due_at, ctx);
            }
            ctx.run_later(POLL_INTERVAL, Self::poll);
        }));
    }

    fn wake_at(&mut self, app: AppId, due_at: Timestamp, ctx: &mut Context<Self>) {
        match (due_at.utc() - self.courier.store.now().utc()).to_std() {
            Err(_overdue) => self.handle(Wake(app), ctx),
            Ok(wait) if wait < POLL_INTERVAL => drop(ctx.notify_later(Wake(app), wait)),
            Ok(_) => {}
        }
    }

    /// Claims as many events as the lane has room for, if it may have any.
    fn pump(&mut self, app: AppId, ctx: &mut Context<Self>) {
        let Some(mapping) = self.courier.routing.mapping(app) else { return };
        let Some(places) = self.lanes.begin_claim(app) else { return };
        let (store, lane) =
            (self.courier.store.clone(), LaneKey { app_id: app, protocol: mapping.protocol() });
        let (lease, limit) = (Lease::new(self.node, (store.now().utc() + LEASE).into()), places.len());
        let claimed = async move { events::claim(&store, lane, lease, limit).await };
        ctx.spawn(claimed.into_actor(self).map(move |claimed, this, ctx| {
            let claimed = claimed.inspect_err(|error| warn!(%error, app_id = %app, "cannot claim events"));
            let claimed = claimed.unwrap_or_default();
            this.lanes.end_claim(app, claimed.len() == limit);
            for (event, place) in claimed.into_iter().zip(places) {
                this.handle(Deliver { lane, event, place }, ctx);
            }
            this.pump(app, ctx);
        }));
    }
}

impl Actor for Outbox {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let store = self.courier.store.clone();
        self.settlements = Batcher::paced(ctx, SETTLE_PACE, async move |batch: Vec<Attempt>| {
            let settle =
                async |batch: &[_]| events::settle(&store, batch).await.map(|()| vec![(); batch.len()]);
            isolating_bad_rows(&batch, settle).await
        });
        self.poll(ctx);
    }
}

impl Supervised for Outbox {
    /// Couriers outlive a restart, and keep their places. Claims do not.
    fn restarting(&mut self, _: &mut Context<Self>) {
        self.lanes.forget_claims();
    }
}

impl Handler<Wake> for Outbox {
    type Result = ();

    fn handle(&mut self, Wake(app): Wake, ctx: &mut Context<Self>) {
        self.lanes.wake(app);
        self.pump(app, ctx);
    }
}

impl Handler<Deliver> for Outbox {
    type Result = ();

    fn handle(&mut self, message: Deliver, ctx: &mut Context<Self>) {
        actix::spawn(self.courier.clone().deliver(message, ctx.address()));
    }
}

impl Handler<Settle> for Outbox {
    type Result = BatchResponse<Result<(), StoreError>>;

    fn handle(&mut self, Settle(app, attempt): Settle, ctx: &mut Context<Self>) -> Self::Result {
        self.pump(app, ctx);
        self.settlements.push(attempt)
    }
}

impl Handler<RedeliverDead> for Outbox {
    type Result = ResponseFuture<()>;

    fn handle(&mut self, _: RedeliverDead, _: &mut Context<Self>) -> Self::Result {
        let store = self.courier.store.clone();
        Box::pin(async move {
            match events::redeliver_dead(&store, &Author::Signal, None).await {
                Ok(events) => info!(events, "dead events are due again"),
                Err(error) => warn!(%error, "cannot redeliver the dead events. Send the signal again"),
            }
        })
    }
}

#[cfg(test)]
mod tests;
