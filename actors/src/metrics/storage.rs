//! The metrics of the database and of delivery.

use std::time::Duration;

use domain::{run::FailureCode, values::ids::AppId};
use entities::{Store, events, runs};
use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::Histogram,
    },
    registry::Registry,
};
use strum::IntoEnumIterator;

use super::{
    Metrics,
    waits::{Histograms, seconds},
};

/// Failures are also counted in the database, since a counter is lost with a node that interrupts runs as it stops.
const RECENT: Duration = Duration::from_mins(15);

pub(super) struct Storage {
    commits: Histograms,
    delivery_duration: Histogram,
    delivery_wait: Histogram,
    undelivered_expired: Family<[(&'static str, String); 1], Counter>,
}

impl Default for Storage {
    fn default() -> Self {
        Self {
            commits: Histograms::new_with_constructor(seconds),
            delivery_duration: seconds(),
            delivery_wait: seconds(),
            undelivered_expired: Family::default(),
        }
    }
}

impl Storage {
    /// Registers the counters, and the gauges that it reads from the database.
    /// Those gauges are left out while the database is away.
    pub(super) async fn register(&self, registry: &mut Registry, store: &Store) {
        registry.register("commit_duration_seconds", "One batch's commit, by kind", self.commits.clone());
        registry.register("delivery_duration_seconds", "One webhook attempt", self.delivery_duration.clone());
        registry.register(
            "delivery_wait_seconds",
            "From a run's end to its first attempt",
            self.delivery_wait.clone(),
        );
        registry.register(
            "undelivered_events_expired",
            "Events that expired with their runs, and were never delivered",
            self.undelivered_expired.clone(),
        );

        let (writable, backlogs, failures) = tokio::join!(
            store.check_writable(),
            events::backlogs(store),
            runs::recent_failures(store, RECENT)
        );
        let mut gauge = |name, help, value: i64| registry.register(name, help, ConstGauge::new(value));
        gauge("database_up", "Whether the database took a write during this scrape", writable.is_ok().into());
        if let Ok(backlogs) = backlogs {
            let oldest = backlogs.values().filter_map(|backlog| backlog.oldest_pending).min();
            let age = oldest.map_or(0, |time| (store.now().utc() - time.utc()).num_seconds());
            gauge(
                "pending_events",
                "Events to be sent, on all nodes",
                backlogs.values().map(|b| b.pending).sum(),
            );
            gauge("dead_events", "Events given up on, on all nodes", backlogs.values().map(|b| b.dead).sum());
            gauge("oldest_pending_event_age_seconds", "Since the oldest pending event's run ended", age);
        }
        if let Ok(failures) = failures {
            let gauges = Family::<[(&'static str, &'static str); 1], Gauge>::default();
            for (code, runs) in FailureCode::iter().map(|code| (code, 0)).chain(failures) {
                gauges.get_or_create(&[("code", code.into())]).set(runs);
            }
            registry.register(
                "recently_failed_runs",
                "Runs that failed in the last 15 minutes, on all nodes",
                gauges,
            );
        }
    }
}

impl Metrics {
    /// `kind` is `admit`, `start`, `finish`, `claim`, `settle` or `release`.
    pub(crate) fn commit(&self, kind: &'static str, duration: Duration) {
        self.0.storage.commits.get_or_create(&[("kind", kind)]).observe(duration.as_secs_f64());
    }

    pub(crate) fn delivery_duration(&self, duration: Duration) {
        self.0.storage.delivery_duration.observe(duration.as_secs_f64());
    }

    pub(crate) fn delivery_wait(&self, wait: Duration) {
        self.0.storage.delivery_wait.observe(wait.as_secs_f64());
    }

    pub(crate) fn undelivered_events_expired(&self, app: AppId, events: u64) {
        self.0.storage.undelivered_expired.get_or_create(&[("app_id", app.to_string())]).inc_by(events);
    }
}
