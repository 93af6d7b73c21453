//! Outbox: sends due events, through one bounded lane per app.
//!
//! The backlog stays in the database. An event is leased only when its lane has a free place, so a hung receiver ties
//! up its own lane and nothing else, and a mass redelivery reaches a receiver no faster than the lane allows.
//! Recorder's wake-up saves the wait for the poll, which finds retries, redeliveries and other nodes' events.

mod courier;
mod lane;

use std::{collections::HashMap, time::Duration};

use actix::{
    Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, ResponseFuture, Supervised, WrapFuture,
};
pub use courier::Courier;
use domain::{
    ids::{AppId, NodeId},
    time::Timestamp,
    webhook::ATTEMPT_TIMEOUT,
};
use entities::{
    StoreError,
    audit::Author,
    events::{self, Attempt, Claim, Claimed, LaneKey},
};
use tracing::{debug, info, warn};

use self::lane::{Lane, Places};
use crate::{
    batcher::{Batcher, Reply, isolating_bad_rows},
    supervisor::long_lived,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// An attempt, and ample time to write what came of it. A dead node's leases are ended sooner, by Recovery.
const LEASE: Duration = ATTEMPT_TIMEOUT.saturating_mul(3);

/// The app may have an event due.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Wake(pub AppId);

/// Gives every dead event five new attempts.
#[derive(Message)]
#[rtype(result = "()")]
pub struct RedeliverDead;

/// Whether nothing is being claimed, sent or written.
#[derive(Message)]
#[rtype(result = "bool")]
pub struct IsIdle;

/// Attempts in flight go on, and no new one starts.
#[derive(Message)]
#[rtype(result = "()")]
pub struct StopClaiming;

/// From a courier, whose place in the lane is free again.
#[derive(Message)]
#[rtype(result = "Result<(), StoreError>")]
struct Settle(AppId, Attempt);

pub struct Outbox {
    courier: Courier,
    node: NodeId,
    lane_width: usize,
    lanes: HashMap<AppId, Lane>,
    settlements: Batcher<Attempt, Result<(), StoreError>>,
    stopped_claiming: bool,
}

long_lived!(Outbox, "outbox");

impl Outbox {
    pub fn new(courier: Courier, node: NodeId, lane_width: usize) -> Self {
        let (lanes, settlements) = Default::default();
        Self { courier, node, lane_width, lanes, settlements, stopped_claiming: false }
    }

    fn lane(&mut self, app: AppId) -> &mut Lane {
        self.lanes.entry(app).or_insert_with(|| Lane::new(self.lane_width))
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
        let Some(mapping) = self.courier.routing.mapping(app).filter(|_| !self.stopped_claiming) else {
            return;
        };
        let Some(places) = self.lane(app).begin_claim() else { return };
        let lane = LaneKey { app_id: app, protocol: mapping.protocol() };
        let claim = Claim { lane, node: self.node, limit: places.len(), lease_for: LEASE };
        let store = self.courier.store.clone();
        let claimed = async move { events::claim(&store, claim).await };
        ctx.spawn(claimed.into_actor(self).map(move |claimed, this, ctx| {
            let claimed = claimed.inspect_err(|error| warn!(%error, app_id = %app, "cannot claim events"));
            this.dispatch(lane, claimed.unwrap_or_default(), places, ctx);
        }));
    }

    fn dispatch(&mut self, lane: LaneKey, claimed: Vec<Claimed>, places: Places, ctx: &mut Context<Self>) {
        self.lane(lane.app_id).end_claim(claimed.len() == places.len());
        for (event, place) in claimed.into_iter().zip(places) {
            actix::spawn(self.courier.clone().deliver(lane, event, place, ctx.address()));
        }
        self.pump(lane.app_id, ctx);
    }
}

impl Actor for Outbox {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let store = self.courier.store.clone();
        self.settlements = Batcher::start(ctx, async move |batch: Vec<Attempt>| {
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
        self.lanes.values_mut().for_each(|lane| lane.end_claim(true));
    }
}

impl Handler<Wake> for Outbox {
    type Result = ();

    fn handle(&mut self, Wake(app): Wake, ctx: &mut Context<Self>) {
        self.lane(app).wake();
        self.pump(app, ctx);
    }
}

impl Handler<Settle> for Outbox {
    type Result = Reply<Result<(), StoreError>>;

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

impl Handler<IsIdle> for Outbox {
    type Result = bool;

    fn handle(&mut self, _: IsIdle, _: &mut Context<Self>) -> bool {
        self.lanes.values().all(Lane::is_idle)
    }
}

impl Handler<StopClaiming> for Outbox {
    type Result = ();

    fn handle(&mut self, _: StopClaiming, _: &mut Context<Self>) {
        self.stopped_claiming = true;
    }
}

#[cfg(test)]
mod tests;
