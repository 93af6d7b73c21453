//! The metrics that show where work waits, and why.

use std::time::Duration;

use domain::run::Priority;
use prometheus_client::{
    metrics::{
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use strum::IntoEnumIterator;

use super::{Counters, Metrics, zeroed};
use crate::{Limit, provider::ProviderStatus};

pub(super) type Histograms = Family<[(&'static str, &'static str); 1], Histogram, fn() -> Histogram>;

pub(super) struct Waits {
    overloads: Counters<1>,
    admission_wait: Histogram,
    ai_wait: Histograms,
    ai_slots_in_use: Gauge,
    ai_waiting_runs: Gauge,
    ai_slowed_keys: Gauge,
    ai_provider_failing: Gauge,
}

/// Returns a histogram whose buckets go from 1 ms to about two minutes.
pub(super) fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.001, 2.0, 18))
}

impl Default for Waits {
    fn default() -> Self {
        let ai_wait = Histograms::new_with_constructor(seconds);
        Priority::iter().for_each(|priority| drop(ai_wait.get_or_create(&[("priority", priority.into())])));
        Self {
            overloads: zeroed("limit", Limit::iter()),
            admission_wait: seconds(),
            ai_wait,
            ai_slots_in_use: Gauge::default(),
            ai_waiting_runs: Gauge::default(),
            ai_slowed_keys: Gauge::default(),
            ai_provider_failing: Gauge::default(),
        }
    }
}

impl Waits {
    pub(super) fn register(&self, registry: &mut Registry) {
        registry.register("overloads", "Runs refused as overloaded, by limit", self.overloads.clone());
        registry.register(
            "admission_wait_seconds",
            "From parsing to the commit's start",
            self.admission_wait.clone(),
        );
        registry.register(
            "ai_wait_seconds",
            "A run's waits for a slot and for its key",
            self.ai_wait.clone(),
        );
        for (name, help, gauge) in [
            ("ai_slots_in_use", "Runs counted against AI_CONCURRENCY", &self.ai_slots_in_use),
            ("ai_waiting_runs", "Runs that wait for a slot or for their key", &self.ai_waiting_runs),
            ("ai_slowed_keys", "Keys that a 429 has slowed", &self.ai_slowed_keys),
            ("ai_provider_failing", "Whether runs without a free slot fall back", &self.ai_provider_failing),
        ] {
            registry.register(name, help, gauge.clone());
        }
    }
}

impl Metrics {
    pub fn overload(&self, limit: Limit) {
        self.0.waits.overloads.get_or_create(&[("limit", limit.into())]).inc();
    }

    pub(crate) fn admission_wait(&self, wait: Duration) {
        self.0.waits.admission_wait.observe(wait.as_secs_f64());
    }

    pub(crate) fn ai_wait(&self, priority: Priority, wait: Duration) {
        self.0.waits.ai_wait.get_or_create(&[("priority", priority.into())]).observe(wait.as_secs_f64());
    }

    pub(crate) fn provider_status(&self, status: ProviderStatus) {
        let waits = &self.0.waits;
        waits.ai_slots_in_use.set(status.slots_in_use as i64);
        waits.ai_waiting_runs.set(status.waiting_runs as i64);
        waits.ai_slowed_keys.set(status.slowed_keys as i64);
        waits.ai_provider_failing.set(status.is_failing.into());
    }
}
