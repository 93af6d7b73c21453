//! How fast one account may lose runs to a failing provider.
//!
//! A rescore that got a quick fallback for every run would replace thousands of hybrid scores within seconds. Past its
//! quota an account gets 503 instead, so the rescore waits.

use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::capacity::Workload;

/// Normal runs may fall back at once in a burst of five, and then five a second.
const FALLBACKS: (u32, Duration) = (5, Duration::from_millis(200));
/// This rations bulk runs that find a free slot. A provider that fails quickly always has one, and their calls would fail too.
const BULK_CALLS: (u32, Duration) = (20, Duration::from_secs(1));

/// A token bucket for each workload, kept as the time at which it will be full again.
#[derive(Default)]
pub struct OutageQuota(HashMap<Workload, Instant>);

impl OutageQuota {
    pub fn allows(&self, workload: &Workload, now: Instant) -> bool {
        let (burst, interval) = quota_of(workload);
        self.0.get(workload).is_none_or(|&full_at| full_at + interval <= now + interval * burst)
    }

    pub fn take(&mut self, workload: &Workload, now: Instant) {
        let full_at = self.0.entry(workload.clone()).or_insert(now);
        *full_at = now.max(*full_at) + quota_of(workload).1;
    }

    /// Undoes a [`Self::take`] for a request that became no run.
    pub fn give_back(&mut self, workload: &Workload) {
        if let Some(full_at) = self.0.get_mut(workload) {
            *full_at -= quota_of(workload).1;
        }
    }

    pub fn forget_full_buckets(&mut self, now: Instant) {
        self.0.retain(|_, full_at| *full_at > now);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn quota_of(workload: &Workload) -> (u32, Duration) {
    if workload.is_bulk() { BULK_CALLS } else { FALLBACKS }
}
