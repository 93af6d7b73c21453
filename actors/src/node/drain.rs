//! Shutting down without interrupting a run or repeating a webhook, as far as the grace allows.

use std::time::Duration;

use domain::webhook::ATTEMPT_TIMEOUT;
use futures_util::FutureExt;
use tokio::{
    select,
    time::{sleep, timeout},
};
use tracing::{info, warn};

use super::Node;
use crate::{
    outbox::{Close, IsIdle},
    recovery::{Abandon, Leave},
    studies,
};

/// How long the last runs' events get to go out. What is left stays in the database, for a peer or the next start.
const LAST_DELIVERIES: Duration = Duration::from_secs(2);
/// How long the attempts in flight get to end and be written. After that their leases have run out anyway.
const LAST_ATTEMPTS: Duration = ATTEMPT_TIMEOUT.saturating_mul(2);
/// How long the studies get to be handed back. Any that is not, is taken over as a dead node's would be.
const LAST_STUDIES: Duration = Duration::from_secs(2);
const IDLE_CHECK: Duration = Duration::from_millis(10);

impl Node {
    /// Admits no new run, and returns when the live ones have ended. Those still live at `grace_over` are interrupted.
    pub async fn drain(&self, grace_over: impl Future<Output = ()>) {
        let grace_over = grace_over.shared();
        self.run_permits.close();
        info!(live_runs = self.run_permits.load().0, "draining");
        // A study can begin again elsewhere, so it is handed back while the runs end.
        let handed_back = self.studies.send(studies::Close);
        select! {
            () = self.run_permits.all_returned() => {}
            () = grace_over.clone() => {}
        }
        match self.recovery.send(Abandon).await {
            Ok(Ok(0)) => {}
            Ok(Ok(runs)) => warn!(interrupted_runs = runs, "the grace is over"),
            _ => warn!("cannot end the remaining runs. A peer or the next start will"),
        }

        _ = timeout(LAST_DELIVERIES, self.outbox_idle()).await;
        self.outbox.do_send(Close);
        select! {
            biased;
            _ = timeout(LAST_ATTEMPTS, self.outbox_idle()) => {}
            () = grace_over => {}
        }
        _ = timeout(LAST_STUDIES, handed_back).await;
        self.leave().await;
    }

    /// Tells the peers that this node is gone, so that none has to wait for proof.
    pub async fn leave(&self) {
        if !matches!(self.recovery.send(Leave).await, Ok(Ok(()))) {
            warn!("cannot sign off. The peers will notice by themselves");
        }
    }

    async fn outbox_idle(&self) {
        while self.outbox.send(IsIdle).await == Ok(false) {
            sleep(IDLE_CHECK).await;
        }
    }
}
