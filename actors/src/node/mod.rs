//! One running daemon's actors, and what the HTTP edge and the signals may ask of them.

mod drain;
mod erase;
mod start;
mod studies;

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering},
};

use actix::Addr;
use config::StudyLimits;
use domain::{
    run::RunDetail,
    values::ids::{AppId, NodeId, RunId},
};
use entities::{Store, StoreError, app_key::KeyHash};
pub use start::StartError;
use tokio::sync::watch;
use tracing::{info, warn};

use self::erase::PendingErasures;
use crate::{
    Admit, AdmitError, Admitted, AuthError, Caller, DryRun, Limit, MemoryPermit, Metrics, Overload, Routing,
    RuleCache, Turns,
    admission::Admission,
    capacity::{MemoryPermits, RunPermits},
    gatekeeper::{Authenticate, Gatekeeper},
    outbox::{Outbox, RedeliverDead},
    provider::ProviderHandle,
    reader::{FindRun, Reader},
    recovery::{Recovery, Sweep},
    retention::Retention,
    studies::Studies,
    supervisor::Supervisor,
};

pub struct Node {
    id: NodeId,
    store: Store,
    routing: Routing,
    metrics: Metrics,
    rule_cache: RuleCache,
    run_permits: RunPermits,
    memory_permits: MemoryPermits,
    turns: Turns,
    study_limits: StudyLimits,
    erasures: PendingErasures,
    recovered: watch::Receiver<bool>,
    stopping: AtomicBool,
    gatekeeper: Addr<Gatekeeper>,
    admission: Addr<Admission>,
    reader: Addr<Reader>,
    provider: ProviderHandle,
    outbox: Addr<Outbox>,
    recovery: Addr<Recovery>,
    retention: Addr<Retention>,
    studies: Addr<Studies>,
    supervisor: Supervisor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Readiness {
    Ready,
    Recovering,
    Draining,
    ActorsUnresponsive,
    DatabaseUnavailable,
}

impl Node {
    pub fn id(&self) -> NodeId {
        self.id
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn routing(&self) -> &Routing {
        &self.routing
    }

    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    pub fn rule_cache(&self) -> &RuleCache {
        &self.rule_cache
    }

    pub fn turns(&self) -> &Turns {
        &self.turns
    }

    pub fn dry_run(&self) -> DryRun {
        DryRun { provider: self.provider.clone(), turns: self.turns.clone(), routing: self.routing.clone() }
    }

    /// A permit for one request of this caller. Its body has to be added with [`MemoryPermit::grow`].
    pub fn memory_permit(&self, caller: &Caller) -> Result<MemoryPermit, Overload> {
        self.memory_permits.take(Some(caller.app_id))
    }

    pub async fn authenticate(&self, key: KeyHash) -> Result<Caller, AuthError> {
        let message = Authenticate { key, _memory: self.memory_permits.take(None)? };
        self.gatekeeper
            .send(message)
            .await
            .unwrap_or(Err(AuthError::Overloaded(Limit::ActorRestarting.into())))
    }

    pub async fn admit(&self, message: Admit) -> Result<Admitted, AdmitError> {
        // Admission panicked on this request. Only this error tells the caller that the run may exist all the same.
        self.admission.send(message).await.unwrap_or(Err(AdmitError::StorageUnavailable))
    }

    /// Returns `None` unless the app has that run. `memory` is what limits the reads that may wait.
    pub async fn find_run(
        &self,
        app_id: AppId,
        run_id: RunId,
        memory: MemoryPermit,
    ) -> Result<Option<RunDetail>, StoreError> {
        let message = FindRun { app_id, run_id, _memory: memory };
        self.reader.send(message).await.unwrap_or(Err(StoreError::Panicked))
    }

    pub async fn recover_now(&self) {
        match self.recovery.send(Sweep).await {
            Ok(Ok(runs)) => info!(interrupted_runs = runs, "recovery done"),
            Ok(Err(error)) => warn!(%error, "cannot recover now"),
            Err(error) => warn!(%error, "cannot recover now"),
        }
    }

    pub fn redeliver_dead(&self) {
        self.outbox.do_send(RedeliverDead);
    }

    /// Returns once the runs of any node that crashed before this one started have been ended.
    pub async fn recovered(&self) {
        _ = self.recovered.clone().wait_for(|&recovered| recovered).await;
    }

    pub async fn is_healthy(&self) -> bool {
        self.supervisor.is_healthy().await
    }

    /// From now on the node reports that it is draining, so that a load balancer moves away. It still admits runs.
    pub fn fail_readiness(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }

    pub async fn readiness(&self) -> Readiness {
        if self.stopping.load(Ordering::Relaxed) || self.run_permits.is_closed() {
            Readiness::Draining
        } else if !self.is_healthy().await {
            Readiness::ActorsUnresponsive
        } else if self.store.check_writable().await.is_err() {
            Readiness::DatabaseUnavailable
        } else if *self.recovered.borrow() {
            Readiness::Ready
        } else {
            Readiness::Recovering
        }
    }

    /// Returns the metrics in Prometheus's text format.
    pub async fn render_metrics(&self) -> Result<String, fmt::Error> {
        self.metrics.render(&self.store, &self.run_permits).await
    }
}
