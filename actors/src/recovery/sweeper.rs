//! Ending a node's runs as `worker_interrupted`.

use std::sync::Arc;

use actix::Recipient;
use domain::{
    run::{FailureCode, Outcome},
    values::ids::{EventId, NodeId, RunId},
};
use entities::{MAX_BATCH_ROWS, Store, StoreError, nodes, runs};
use futures_util::future::join_all;
use tracing::error;
use uuid::Uuid;

use crate::{
    capacity::RunPermits,
    fail_point::fail_point,
    recorder::{Finish, Run, Transition},
};

/// Each method returns the number of runs that it ended.
#[derive(Clone)]
pub struct Sweeper {
    pub store: Store,
    pub run_permits: RunPermits,
    pub recorder: Recipient<Finish>,
}

impl Sweeper {
    pub(super) async fn recover_node(self, node: NodeId) -> Result<usize, StoreError> {
        let ended = self.clone().end_all(node).await?;
        nodes::remove(&self.store, node).await?;
        Ok(ended)
    }

    /// The runs are listed once, so if the node was only frozen, those that it admits meanwhile are safe.
    pub(super) async fn end_all(self, node: NodeId) -> Result<usize, StoreError> {
        self.end(&runs::live_ids(&self.store, node).await?).await
    }

    /// Ends this node's runs that hold no permit. A permit is taken before its run's row exists, so reading the rows
    /// first cannot mistake a new run for one of these.
    pub(super) async fn end_orphans(self, node: NodeId) -> Result<usize, StoreError> {
        let mut live = runs::live_ids(&self.store, node).await?;
        live.retain(|&run| !self.run_permits.holds(run));
        fail_point("recovery.sweep");
        self.end(&live).await
    }

    async fn end(&self, runs: &[RunId]) -> Result<usize, StoreError> {
        let mut ended = 0;
        for runs in runs.chunks(MAX_BATCH_ROWS) {
            let runs::LiveRuns { readable, mut damaged } = runs::still_live(&self.store, runs).await?;
            let answers = readable.into_iter().map(async |run| {
                let run = Run::without_permit(run.identity, run.protocol.into(), run.priority);
                let (run_id, outcome) =
                    (run.identity.run_id, Outcome::Failed(FailureCode::WorkerInterrupted));
                (run_id, self.recorder.send(Finish::new(Arc::new(run), outcome)).await)
            });
            for (run_id, answer) in join_all(answers).await {
                match answer {
                    Ok(Ok(transition)) => ended += usize::from(transition == Transition::Made),
                    Ok(Err(error)) if error.is_transient() => return Err(error),
                    Ok(Err(StoreError::Panicked)) => damaged.push(run_id),
                    // Recorder has logged a bad row, or is restarting. The run stays live, and is found again.
                    Ok(Err(_)) | Err(_) => {}
                }
            }
            for run_id in damaged {
                ended += usize::from(self.end_damaged(run_id).await?);
            }
        }
        Ok(ended)
    }

    /// Returns true if the run was ended.
    async fn end_damaged(&self, run_id: RunId) -> Result<bool, StoreError> {
        let event_id = EventId(Uuid::now_v7());
        match runs::end_unreadable(&self.store, run_id, event_id).await {
            Ok(true) => {
                error!(%run_id, %event_id, "a live run cannot be read, so it has failed and its event is dead")
            }
            Err(error) if !error.is_transient() => {
                error!(%run_id, %error, "a live run can be neither read nor ended");
                return Ok(false);
            }
            unchanged => return unchanged,
        }
        Ok(true)
    }
}
