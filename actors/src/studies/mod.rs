//! Studies runs the studies that callers have started, each in a child process, and deletes the leads of ended ones.
//!
//! It owns the workers, and leases a study only when one is free. It looks for work every second, and also takes
//! [`Claim`] and [`Close`]. A restart kills its children. Their studies are then found without a worker and begun
//! again, as are those of a dead node: unlike a run, a study holds no V-Key.

mod child;
pub mod input;
mod worker;

use std::{collections::HashMap, time::Duration};

use actix::{
    Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, ResponseActFuture, ResponseFuture,
    SpawnHandle, Supervised, WrapFuture, fut,
};
use domain::values::ids::NodeId;
use entities::{
    StoreError,
    studies::{self, Lease},
};
use futures_util::future::join_all;
use tracing::warn;

pub use self::{child::StudyProgram, worker::Worker};
use crate::{fail_point::fail_point, metrics::Task, supervisor::long_lived};

const CLAIM_INTERVAL: Duration = Duration::from_secs(1);
const CLEANUP_INTERVAL: Duration = Duration::from_secs(2);

/// Leases the next study now, if a worker is free.
#[derive(Message)]
#[rtype(result = "Result<(), StoreError>")]
pub struct Claim;

/// Stops every study and hands it back, and leases no more.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Close;

pub struct Studies {
    worker: Worker,
    node: NodeId,
    running: HashMap<Lease, SpawnHandle>,
    is_claiming: bool,
    is_closed: bool,
    claims: Task,
    cleanup: Task,
}

long_lived!(Studies, "studies");

impl Studies {
    pub fn new(worker: Worker, node: NodeId) -> Self {
        let claims = worker.metrics.task("studies", CLAIM_INTERVAL);
        let cleanup = worker.metrics.task("study_cleanup", CLEANUP_INTERVAL);
        Self { worker, node, running: HashMap::new(), is_claiming: false, is_closed: false, claims, cleanup }
    }

    fn begin(&mut self, lease: Lease, ctx: &mut Context<Self>) {
        fail_point("studies.begin");
        if self.is_closed {
            ctx.spawn(self.hand_back(lease).into_actor(self));
            return;
        }
        let work = self.worker.clone().run(lease).into_actor(self).map(move |has_ended, this, ctx| {
            this.running.remove(&lease);
            // An interrupted study waits for the timer, so that one hiccup cannot use up all of its attempts.
            if has_ended {
                ctx.notify(Claim);
            }
        });
        self.running.insert(lease, ctx.spawn(work));
        ctx.notify(Claim);
    }

    fn hand_back(&self, lease: Lease) -> impl Future<Output = ()> + use<> {
        let store = self.worker.store.clone();
        async move {
            if let Err(error) = lease.release(&store).await {
                warn!(study_id = %lease.study, %error, "cannot hand a study back. A peer or the next start will take it");
            }
        }
    }
}

impl Actor for Studies {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let (address, worker) = (ctx.address(), self.worker.clone());
        let (claims, cleanup) = (self.claims.clone(), self.cleanup.clone());
        let rounds = async move {
            tokio::join!(
                claims.repeat(async || address.send(Claim).await.unwrap_or(Err(StoreError::Panicked))),
                cleanup.repeat(async || worker.tidy().await),
            );
        };
        ctx.spawn(rounds.into_actor(self));
    }
}

impl Supervised for Studies {
    fn restarting(&mut self, _: &mut Context<Self>) {
        self.running.clear();
        self.is_claiming = false;
    }
}

impl Handler<Claim> for Studies {
    type Result = ResponseActFuture<Self, Result<(), StoreError>>;

    fn handle(&mut self, _: Claim, _: &mut Context<Self>) -> Self::Result {
        if self.is_claiming || self.is_closed || self.running.len() >= self.worker.limits.concurrency {
            return Box::pin(fut::ok(()));
        }
        self.is_claiming = true;
        let (store, node) = (self.worker.store.clone(), self.node);
        let held: Vec<_> = self.running.keys().copied().collect();
        let claimed = async move { studies::claim(&store, node, &held).await };
        Box::pin(claimed.into_actor(self).map(|claimed, this, ctx| {
            let result = claimed.map(|lease| lease.into_iter().for_each(|lease| this.begin(lease, ctx)));
            this.is_claiming = false;
            result
        }))
    }
}

impl Handler<Close> for Studies {
    type Result = ResponseFuture<()>;

    fn handle(&mut self, _: Close, ctx: &mut Context<Self>) -> Self::Result {
        self.is_closed = true;
        let mut handed_back = Vec::new();
        for (lease, work) in std::mem::take(&mut self.running) {
            ctx.cancel_future(work);
            handed_back.push(self.hand_back(lease));
        }
        Box::pin(async move { drop(join_all(handed_back).await) })
    }
}

#[cfg(test)]
mod tests;
