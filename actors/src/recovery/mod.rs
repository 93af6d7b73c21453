//! Recovery: this node's sign of life, and the end of runs that have lost their worker.
//!
//! Such a run belongs to a dead node, or to this one without holding a ticket. Its V-Key is gone, so it is never
//! resumed: it ends as `worker_interrupted`, through Recorder like any other. If its worker lives after all, one of
//! the two finds the run ended, and writes nothing.

mod sweeper;

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use actix::{
    Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, ResponseFuture, Supervised, WrapFuture,
};
use domain::{
    liveness::{HEARTBEAT_INTERVAL, Verdicts, Watch},
    values::ids::NodeId,
};
use entities::{
    StoreError,
    nodes::{Peers, Presence},
};
pub use sweeper::Sweeper;
use tokio::sync::watch;
use tracing::{error, info, warn};

use crate::supervisor::long_lived;

const SWEEP_INTERVAL: Duration = Duration::from_secs(5);

/// Ends this node's runs that hold no ticket, now. Peers are watched all the time anyway.
#[derive(Message)]
#[rtype(result = "Result<usize, StoreError>")]
pub struct Sweep;

/// Ends all of this node's live runs, ticket or not. The grace is over.
#[derive(Message)]
#[rtype(result = "Result<usize, StoreError>")]
pub struct Abandon;

/// Stops the heartbeat, and tells the peers that this node is gone.
#[derive(Message)]
#[rtype(result = "Result<(), StoreError>")]
pub struct Leave;

pub struct Recovery {
    presence: Presence,
    sweeper: Sweeper,
    /// Becomes true once no run of an earlier, crashed node is left.
    recovered: watch::Sender<bool>,
    watch: Watch,
    stopwatch: Instant,
    burying: HashSet<NodeId>,
    undecided: bool,
    database_is_away: bool,
    left: bool,
}

long_lived!(Recovery, "recovery");

impl Recovery {
    pub fn new(presence: Presence, sweeper: Sweeper, recovered: watch::Sender<bool>) -> Self {
        Self {
            presence,
            sweeper,
            recovered,
            watch: Watch::default(),
            stopwatch: Instant::now(),
            burying: HashSet::new(),
            undecided: true,
            database_is_away: false,
            left: false,
        }
    }

    fn beat(&mut self, ctx: &mut Context<Self>) {
        if self.left {
            return;
        }
        let presence = self.presence.clone();
        ctx.spawn(async move { presence.beat().await }.into_actor(self).map(|peers, this, ctx| {
            match peers {
                Ok(peers) => this.judge(peers, ctx),
                Err(error) => this.connection_lost(&error),
            }
            ctx.run_later(HEARTBEAT_INTERVAL, Self::beat);
        }));
    }

    fn connection_lost(&mut self, error: &StoreError) {
        self.watch.reset_observations(self.stopwatch.elapsed());
        if !std::mem::replace(&mut self.database_is_away, true) {
            error!(%error, "the database is away. Finished results wait in memory, so do not restart this node");
        }
    }

    fn judge(&mut self, peers: Peers, ctx: &mut Context<Self>) {
        if std::mem::take(&mut self.database_is_away) {
            info!("the database is back");
        }
        let verdicts = match peers {
            Peers::Predecessors(dead) => Verdicts { dead, undecided: false },
            Peers::Watched(survey) => self.watch.observe(&survey, self.stopwatch.elapsed()),
        };
        self.undecided = verdicts.undecided;
        for peer in verdicts.dead {
            if self.burying.insert(peer.node) {
                self.bury(peer.node, ctx);
            }
        }
        self.note_progress();
    }

    fn bury(&mut self, node: NodeId, ctx: &mut Context<Self>) {
        ctx.spawn(self.sweeper.clone().bury(node).into_actor(self).map(move |buried, this, _| {
            this.burying.remove(&node);
            match buried {
                Ok(runs) => warn!(node_id = %node, interrupted_runs = runs, "recovered from a dead node"),
                Err(error) => {
                    this.undecided = true;
                    warn!(node_id = %node, %error, "cannot recover from a dead node yet");
                }
            }
            this.note_progress();
        }));
    }

    fn note_progress(&self) {
        if !self.undecided && self.burying.is_empty() {
            self.recovered.send_replace(true);
        }
    }

    fn sweep_regularly(&mut self, ctx: &mut Context<Self>) {
        ctx.run_later(SWEEP_INTERVAL, |this, ctx| {
            // A failure is the database's, and the heartbeat reports those.
            let swept = this.sweeper.clone().end_ticketless(this.presence.node());
            ctx.spawn(swept.into_actor(this).map(|_, this, ctx| this.sweep_regularly(ctx)));
        });
    }
}

impl Actor for Recovery {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.beat(ctx);
        self.sweep_regularly(ctx);
    }
}

impl Supervised for Recovery {
    fn restarting(&mut self, _: &mut Context<Self>) {
        self.burying.clear();
    }
}

impl Handler<Sweep> for Recovery {
    type Result = ResponseFuture<Result<usize, StoreError>>;

    fn handle(&mut self, _: Sweep, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.sweeper.clone().end_ticketless(self.presence.node()))
    }
}

impl Handler<Abandon> for Recovery {
    type Result = ResponseFuture<Result<usize, StoreError>>;

    fn handle(&mut self, _: Abandon, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.sweeper.clone().end_all(self.presence.node()))
    }
}

impl Handler<Leave> for Recovery {
    type Result = ResponseFuture<Result<(), StoreError>>;

    fn handle(&mut self, _: Leave, _: &mut Context<Self>) -> Self::Result {
        self.left = true;
        let presence = self.presence.clone();
        Box::pin(async move { presence.leave().await })
    }
}

#[cfg(test)]
mod tests;
