//! The heartbeat loop, and recovering from each peer that it finds dead.

use std::{collections::HashSet, mem, time::Instant};

use actix::{ActorFutureExt, AsyncContext, Context, WrapFuture};
use domain::values::ids::NodeId;
use entities::{
    StoreError,
    nodes::{HEARTBEAT_INTERVAL, Peers},
};
use tokio::sync::watch;
use tracing::{error, info, warn};

use super::{
    Recovery,
    liveness::{FailureDetector, Liveness},
};
use crate::fail_point::fail_point;

pub struct PeerWatch {
    detector: FailureDetector,
    stopwatch: Instant,
    recovering: HashSet<NodeId>,
    /// True while some peer may be dead, and its runs have not been ended.
    is_undecided: bool,
    database_is_away: bool,
    recovered: watch::Sender<bool>,
}

impl PeerWatch {
    pub fn new(recovered: watch::Sender<bool>) -> Self {
        let (detector, recovering) = Default::default();
        Self {
            detector,
            stopwatch: Instant::now(),
            recovering,
            is_undecided: true,
            database_is_away: false,
            recovered,
        }
    }

    pub fn forget_recoveries(&mut self) {
        self.recovering.clear();
    }

    fn connection_lost(&mut self, error: &StoreError) {
        self.detector.reset_observations(self.stopwatch.elapsed());
        if !mem::replace(&mut self.database_is_away, true) {
            error!(%error, "the database is away. Finished results wait in memory, so do not restart this node");
        }
    }

    /// Returns the dead peers whose recovery has not begun, and counts it as begun.
    fn observe(&mut self, peers: Peers) -> Vec<NodeId> {
        if mem::take(&mut self.database_is_away) {
            info!("the database is back");
        }
        let Liveness { mut dead, is_undecided } = match peers {
            Peers::Predecessors(dead) => Liveness { dead, is_undecided: false },
            Peers::Observed(cluster) => self.detector.observe(&cluster, self.stopwatch.elapsed()),
        };
        self.is_undecided = is_undecided;
        dead.retain(|&node| self.recovering.insert(node));
        self.announce_if_recovered();
        dead
    }

    fn recovery_ended(&mut self, node: NodeId, result: Result<usize, StoreError>) {
        self.recovering.remove(&node);
        match result {
            Ok(runs) => warn!(node_id = %node, interrupted_runs = runs, "recovered from a dead node"),
            Err(error) => {
                self.is_undecided = true;
                warn!(node_id = %node, %error, "cannot recover from a dead node yet");
            }
        }
        self.announce_if_recovered();
    }

    fn announce_if_recovered(&self) {
        if !self.is_undecided && self.recovering.is_empty() {
            self.recovered.send_replace(true);
        }
    }
}

impl Recovery {
    pub(super) fn beat(&mut self, ctx: &mut Context<Self>) {
        if self.has_left {
            return;
        }
        let (membership, heartbeats) = (self.membership.clone(), self.heartbeats.clone());
        let beat = async move { heartbeats.round(membership.beat()).await };
        ctx.spawn(beat.into_actor(self).map(|peers, this, ctx| {
            match peers {
                Ok(peers) => {
                    this.peers.observe(peers).into_iter().for_each(|node| this.recover_node(node, ctx))
                }
                Err(error) => this.peers.connection_lost(&error),
            }
            ctx.run_later(HEARTBEAT_INTERVAL, Self::beat);
        }));
    }

    fn recover_node(&mut self, node: NodeId, ctx: &mut Context<Self>) {
        fail_point("recovery.recover_node");
        let recovery = self.sweeper.clone().recover_node(node);
        ctx.spawn(
            recovery.into_actor(self).map(move |result, this, _| this.peers.recovery_ended(node, result)),
        );
    }
}
