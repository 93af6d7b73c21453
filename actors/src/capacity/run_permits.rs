//! Which runs this node holds, and whether it can take another.
//!
//! A run's permit is taken before its insert and dropped after its last commit. The registry lives outside the actors,
//! so it outlasts their restarts: a live row without a permit has lost its worker, however that came about.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use config::Limits;
use domain::values::ids::RunId;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{
    Workload, moving_average,
    shares::{Pool, Reserve, Shares},
};
use crate::{Limit, Overload};

#[derive(Clone)]
pub struct RunPermits(Arc<Registry>);

struct Registry {
    held: Mutex<Held>,
    emptied: Notify,
}

struct Held {
    ids: HashSet<RunId>,
    runs: Shares,
    bytes: Shares,
    usual_lifetime: Option<Duration>,
    closed: bool,
}

pub struct RunPermit {
    registry: Arc<Registry>,
    run: RunId,
    workload: Workload,
    bytes: usize,
    started_at: Option<Instant>,
}

impl RunPermits {
    pub fn new(limits: Limits) -> Self {
        let shares = |capacity| Shares::new(Pool::new(capacity, Reserve { one_in: 8, for_apps_one_in: 16 }));
        let held = Held {
            ids: HashSet::new(),
            runs: shares(limits.max_live_runs),
            bytes: shares(limits.max_live_bytes),
            usual_lifetime: None,
            closed: false,
        };
        Self(Arc::new(Registry { held: Mutex::new(held), emptied: Notify::new() }))
    }

    pub fn take(&self, run: RunId, workload: Workload, bytes: usize) -> Result<RunPermit, Overload> {
        let mut held = self.0.held.lock();
        // Half of the live runs will have ended by then.
        let retry_after = held.usual_lifetime.unwrap_or_default() / 2;
        if held.closed {
            return Err(Limit::Draining.into());
        } else if !held.runs.allows(&workload, 1) {
            held.runs.note_refusal(workload.app);
            return Err(Overload { limit: Limit::MaxLiveRuns, retry_after });
        } else if !held.bytes.allows(&workload, bytes) {
            held.bytes.note_refusal(workload.app);
            return Err(Overload { limit: Limit::MaxLiveBytes, retry_after });
        }
        held.ids.insert(run);
        held.runs.add(&workload, 1);
        held.bytes.add(&workload, bytes);
        Ok(RunPermit { registry: self.0.clone(), run, workload, bytes, started_at: None })
    }

    pub fn holds(&self, run: RunId) -> bool {
        self.0.held.lock().ids.contains(&run)
    }

    /// The number of live runs, and their bytes.
    pub fn load(&self) -> (usize, usize) {
        let held = self.0.held.lock();
        (held.runs.used(), held.bytes.used())
    }

    /// Refuses every run from now on.
    pub fn close(&self) {
        self.0.held.lock().closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.0.held.lock().closed
    }

    pub async fn all_returned(&self) {
        loop {
            let emptied = self.0.emptied.notified();
            if self.0.held.lock().ids.is_empty() {
                return;
            }
            emptied.await;
        }
    }
}

impl RunPermit {
    /// Only runs that start count towards `Retry-After`. Replays and refusals return their permits at once.
    pub fn started(mut self, at: Instant) -> Self {
        self.started_at = Some(at);
        self
    }
}

impl Drop for RunPermit {
    fn drop(&mut self) {
        let mut held = self.registry.held.lock();
        held.ids.remove(&self.run);
        held.runs.remove(&self.workload, 1);
        held.bytes.remove(&self.workload, self.bytes);
        if let Some(started_at) = self.started_at {
            held.usual_lifetime = Some(moving_average(held.usual_lifetime, started_at.elapsed()));
        }
        if held.ids.is_empty() {
            self.registry.emptied.notify_waiters();
        }
    }
}

#[cfg(test)]
mod tests {
    use domain::run::Priority;
    use uuid::Uuid;

    use super::*;
    use crate::testing::workload;

    #[test]
    fn runs_and_bytes_are_both_limits_and_a_refusal_names_its_own() {
        let limits =
            Limits { max_live_runs: 16, max_live_bytes: 160, ai_concurrency: 1, delivery_concurrency: 1 };
        let permits = RunPermits::new(limits);
        let take = |bytes| permits.take(RunId(Uuid::new_v4()), workload(0, 0, Priority::Normal), bytes);

        for (bytes, count, limit) in [(1, 14, Limit::MaxLiveRuns), (20, 7, Limit::MaxLiveBytes)] {
            let held: Vec<_> = std::iter::from_fn(|| take(bytes).ok()).collect();
            assert_eq!((held.len(), take(bytes).err().unwrap().limit), (count, limit));
        }
        assert_eq!(permits.load(), (0, 0));
    }

    #[test]
    fn retry_after_follows_the_runs_that_started_and_not_the_replays() {
        let limits =
            Limits { max_live_runs: 1, max_live_bytes: 160, ai_concurrency: 1, delivery_concurrency: 1 };
        let permits = RunPermits::new(limits);
        let take = || permits.take(RunId(Uuid::new_v4()), workload(0, 0, Priority::Normal), 1);

        drop(take().unwrap().started(Instant::now() - Duration::from_secs(8)));
        (0..50).for_each(|_| drop(take()));

        let _held = take().unwrap();
        assert_eq!(take().err().unwrap().retry_after.as_secs(), 4);
    }
}
