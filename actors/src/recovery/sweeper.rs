//! FinishedRun a node's runs as `worker_interrupted`.

use std::sync::Arc;

use actix::Recipient;
use domain::{
    run::{FailureCode, Outcome},
    values::ids::{NodeId, RunId},
};
use entities::{MAX_BATCH_ROWS, Store, StoreError, nodes, runs};
use futures_util::future::join_all;

use crate::{
    recorder::{Finish, Run, Transition},
    tickets::Tickets,
};

/// Each method gives the number of runs that it ended.
#[derive(Clone)]
pub struct Sweeper {
    pub store: Store,
    pub tickets: Tickets,
    pub recorder: Recipient<Finish>,
}

impl Sweeper {
    pub(super) async fn bury(self, node: NodeId) -> Result<usize, StoreError> {
        let ended = self.clone().end_all(node).await?;
        nodes::forget(&self.store, node).await?;
        Ok(ended)
    }

    /// The runs are listed once, so those that a thawed node admits meanwhile are safe.
    pub(super) async fn end_all(self, node: NodeId) -> Result<usize, StoreError> {
        self.end(&runs::live_ids(&self.store, node).await?).await
    }

    /// Rows first, then tickets. A run's ticket is taken before its row exists, so a new run cannot be missed.
    pub(super) async fn end_ticketless(self, node: NodeId) -> Result<usize, StoreError> {
        let mut live = runs::live_ids(&self.store, node).await?;
        live.retain(|&run| !self.tickets.holds(run));
        self.end(&live).await
    }

    async fn end(&self, orphans: &[RunId]) -> Result<usize, StoreError> {
        let outcome = Arc::new(Outcome::Failed(FailureCode::WorkerInterrupted));
        let mut ended = 0;
        for orphans in orphans.chunks(MAX_BATCH_ROWS) {
            let finishes = runs::still_live(&self.store, orphans).await?.into_iter().map(|run| {
                let run = Run {
                    identity: run.identity,
                    format: run.protocol.into(),
                    priority: Default::default(),
                    _ticket: None,
                };
                self.recorder.send(Finish { run: Arc::new(run), outcome: outcome.clone() })
            });
            for answer in join_all(finishes).await {
                match answer {
                    Ok(Ok(transition)) => ended += usize::from(transition == Transition::Made),
                    Ok(Err(error)) if error.is_transient() => return Err(error),
                    // Recorder has logged a bad row, or is restarting. The run stays live, and is found again.
                    Ok(Err(_)) | Err(_) => {}
                }
            }
        }
        Ok(ended)
    }
}
