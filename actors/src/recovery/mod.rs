//! Recovery ends the runs that have lost their worker, and keeps this node's heartbeat going.
//!
//! Such a run belongs to a dead node, or belongs to this one but holds no permit. Its V-Key is gone, so it is never
//! resumed: it ends as `worker_interrupted`, through Recorder like any other. If its worker lives after all, one of
//! the two finds the run ended, and writes nothing.
//!
//! It owns the node's membership and what it has observed of its peers. It works by two timers, and also takes
//! [`Sweep`], [`Abandon`] and [`Leave`]. A restart loses any recovery in progress, which the next heartbeat starts again.

mod liveness;
mod peers;
mod sweeper;

use std::time::Duration;

use actix::{Actor, AsyncContext, Context, Handler, Message, ResponseFuture, Supervised, WrapFuture};
use entities::{
    StoreError,
    nodes::{HEARTBEAT_INTERVAL, Membership},
};
use tokio::sync::watch;

use self::peers::PeerWatch;
pub use self::sweeper::Sweeper;
use crate::{Metrics, metrics::Task, supervisor::long_lived};

const SWEEP_INTERVAL: Duration = Duration::from_secs(5);

/// Ends this node's runs that hold no permit, now. Peers are watched all the time anyway.
#[derive(Message)]
#[rtype(result = "Result<usize, StoreError>")]
pub struct Sweep;

/// Ends all of this node's live runs, with or without a permit, because the shutdown grace is over.
#[derive(Message)]
#[rtype(result = "Result<usize, StoreError>")]
pub struct Abandon;

/// Stops the heartbeat, and tells the peers that this node is gone.
#[derive(Message)]
#[rtype(result = "Result<(), StoreError>")]
pub struct Leave;

pub struct Recovery {
    membership: Membership,
    sweeper: Sweeper,
    peers: PeerWatch,
    heartbeats: Task,
    sweeps: Task,
    has_left: bool,
}

long_lived!(Recovery, "recovery");

impl Recovery {
    /// `recovered` becomes true once no run of an earlier, crashed node is left.
    pub fn new(
        membership: Membership,
        sweeper: Sweeper,
        recovered: watch::Sender<bool>,
        metrics: &Metrics,
    ) -> Self {
        Self {
            membership,
            sweeper,
            peers: PeerWatch::new(recovered),
            heartbeats: metrics.task("heartbeat", HEARTBEAT_INTERVAL),
            sweeps: metrics.task("recovery", SWEEP_INTERVAL),
            has_left: false,
        }
    }
}

impl Actor for Recovery {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.beat(ctx);
        let (sweeper, node) = (self.sweeper.clone(), self.membership.node());
        let sweep = async move || sweeper.clone().end_orphans(node).await;
        ctx.spawn(self.sweeps.clone().repeat(sweep).into_actor(self));
    }
}

impl Supervised for Recovery {
    fn restarting(&mut self, _: &mut Context<Self>) {
        self.peers.forget_recoveries();
    }
}

impl Handler<Sweep> for Recovery {
    type Result = ResponseFuture<Result<usize, StoreError>>;

    fn handle(&mut self, _: Sweep, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.sweeper.clone().end_orphans(self.membership.node()))
    }
}

impl Handler<Abandon> for Recovery {
    type Result = ResponseFuture<Result<usize, StoreError>>;

    fn handle(&mut self, _: Abandon, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.sweeper.clone().end_all(self.membership.node()))
    }
}

impl Handler<Leave> for Recovery {
    type Result = ResponseFuture<Result<(), StoreError>>;

    fn handle(&mut self, _: Leave, _: &mut Context<Self>) -> Self::Result {
        self.has_left = true;
        let membership = self.membership.clone();
        Box::pin(async move { membership.leave().await })
    }
}

#[cfg(test)]
mod tests;
