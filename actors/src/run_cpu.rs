//! Where a run's rules, prompts and quote checks are computed.

use crate::{Party, Turns, capacity::Workload, provider::Interrupted};

pub struct RunCpu {
    pub turns: Turns,
    pub workload: Workload,
}

impl RunCpu {
    /// Light work is done in place, which is quicker than a change of thread. Heavy work would hold up the other runs
    /// on this thread, so it waits for its account's turn on another.
    pub async fn compute<T: Send + 'static>(
        &self,
        is_heavy: bool,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Interrupted> {
        if !is_heavy {
            return Ok(work());
        }
        self.turns.compute(Party::from(&self.workload), work).await.map_err(|_| Interrupted::Panicked)
    }
}
