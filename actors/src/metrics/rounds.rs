//! Tasks that work in rounds, and the metrics that show when one has stopped.

use std::{
    fmt::Display,
    sync::{Arc, atomic::AtomicU64},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};
use tokio::time::sleep;
use tracing::warn;

use super::Metrics;

/// A background task. It lives outside its actor, so an actor that keeps restarting shows as stopped.
#[derive(Clone)]
pub struct Task {
    name: &'static str,
    /// The pause between two rounds.
    interval: Duration,
    last: Arc<Mutex<LastRound>>,
}

#[derive(Clone, Copy)]
struct LastRound {
    took: Duration,
    failed: bool,
    /// The time of the last successful round or, until there is one, the time at which the task was made.
    succeeded_at: Instant,
}

impl Metrics {
    pub(crate) fn task(&self, name: &'static str, interval: Duration) -> Task {
        let last = LastRound { took: Duration::ZERO, failed: false, succeeded_at: Instant::now() };
        let task = Task { name, interval, last: Arc::new(Mutex::new(last)) };
        self.0.tasks.lock().insert(name, task.clone());
        task
    }
}

impl Task {
    /// Does a round now, and another after each pause. It never returns, so spawn it in the actor's `started`.
    pub async fn repeat<T, E: Display>(self, round: impl AsyncFn() -> Result<T, E>) {
        loop {
            let had_failed = self.last.lock().failed;
            if let Err(error) = self.round(round()).await
                && !had_failed
            {
                warn!(task = self.name, %error, "a background task is failing, and will be tried again");
            }
            sleep(self.interval).await;
        }
    }

    /// Reports one round, for a task that keeps its own time.
    pub async fn round<T, E>(&self, round: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let started = Instant::now();
        let result = round.await;
        let mut last = self.last.lock();
        (last.took, last.failed) = (started.elapsed(), result.is_err());
        if result.is_ok() {
            last.succeeded_at = Instant::now();
        }
        result
    }
}

pub(super) fn register<'a>(registry: &mut Registry, tasks: impl Iterator<Item = &'a Task> + Clone) {
    let mut gauge = |name, help, value: fn(&Task, LastRound) -> f64| {
        let family = Family::<[(&str, &str); 1], Gauge<f64, AtomicU64>>::default();
        for task in tasks.clone() {
            family.get_or_create(&[("task", task.name)]).set(value(task, *task.last.lock()));
        }
        registry.register(name, help, family);
    };
    gauge("task_interval_seconds", "The pause between a background task's rounds", |task, _| {
        task.interval.as_secs_f64()
    });
    gauge("task_last_success_age_seconds", "The time since a round last succeeded", |_, last| {
        last.succeeded_at.elapsed().as_secs_f64()
    });
    gauge("task_last_round_seconds", "How long the last round took", |_, last| last.took.as_secs_f64());
    gauge("task_last_round_failed", "Whether the last round failed", |_, last| last.failed.into());
}
