//! How fast one account may lose runs to a failing provider.
//!
//! A rescore that got a quick fallback for every run would replace thousands of hybrid scores within seconds. Past its
//! quota an account gets 503 instead, so the rescore waits.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crate::capacity::Workload;

/// Normal runs that fall back at once: a burst of five, and then five a second.
const FALLBACKS: (u32, Duration) = (5, Duration::from_millis(200));
/// Bulk runs that find a free slot. A provider that fails quickly always has one, and their calls would fail too.
const BULK_CALLS: (u32, Duration) = (20, Duration::from_secs(1));

/// A token bucket for each workload, kept as the time at which it will be full again.
#[derive(Default)]
pub struct OutageQuota(HashMap<Workload, Instant>);

impl OutageQuota {
    /// Returns true, and counts the run, if the workload has quota left.
    pub fn take(&mut self, workload: &Workload, now: Instant) -> bool {
        let (burst, interval) = if workload.is_bulk() { BULK_CALLS } else { FALLBACKS };
        let full_at = self.0.get(workload).map_or(now, |&full_at| full_at.max(now)) + interval;
        let allowed = full_at <= now + interval * burst;
        if allowed {
            self.0.insert(workload.clone(), full_at);
        }
        allowed
    }

    pub fn forget_full_buckets(&mut self, now: Instant) {
        self.0.retain(|_, full_at| *full_at > now);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
