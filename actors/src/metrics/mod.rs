//! What this node counts, for Prometheus. No label holds anything that a caller sent.

mod rounds;
mod storage;
mod waits;

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, LazyLock},
};

use domain::{
    ai::AiErrorCode,
    run::{FailureCode, Outcome, result::ScoringMode},
    study::StudyFailureCode,
};
use entities::Store;
use parking_lot::Mutex;
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use strum::IntoEnumIterator;

pub(crate) use self::rounds::Task;
use self::{storage::Storage, waits::Waits};
use crate::{capacity::RunPermits, provider::CallLog};

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

/// Logging starts before the node does, so this counter belongs to the process.
pub static LOG_LINES_DROPPED: LazyLock<Counter> = LazyLock::new(Counter::default);

#[derive(Clone, Default)]
pub struct Metrics(Arc<Instruments>);

struct Instruments {
    admissions: Counters<1>,
    runs: Counters<2>,
    failures: Counters<1>,
    fallbacks: Counters<1>,
    ai_duration: Histogram,
    ai_tokens: Counters<1>,
    deliveries: Counters<1>,
    studies: Counters<1>,
    restarts: Counters<1>,
    tasks: Mutex<BTreeMap<&'static str, Task>>,
    waits: Waits,
    storage: Storage,
}

/// A series that starts at zero shows its first increase. One that first appears at 1 does not, and no alert fires.
fn zeroed<T: Into<&'static str>>(label: &'static str, values: impl IntoIterator<Item = T>) -> Counters<1> {
    let counters = Counters::default();
    values.into_iter().for_each(|value| drop(counters.get_or_create(&[(label, value.into())])));
    counters
}

impl Default for Instruments {
    fn default() -> Self {
        let runs = Counters::default();
        for mode in ScoringMode::iter() {
            drop(runs.get_or_create(&[("status", "completed"), ("mode", mode.into())]));
        }
        drop(runs.get_or_create(&[("status", "failed"), ("mode", "none")]));
        let ran = StudyFailureCode::iter().filter(|&code| code != StudyFailureCode::NeverStarted);
        let study_results = ran.map(<&str>::from).chain(["completed"]);
        Self {
            admissions: zeroed("result", ["accepted", "replayed"]),
            runs,
            failures: zeroed("code", FailureCode::iter()),
            fallbacks: zeroed("code", AiErrorCode::iter()),
            ai_duration: Histogram::new(exponential_buckets(0.25, 2.0, 10)),
            ai_tokens: zeroed("kind", ["prompt", "completion"]),
            deliveries: zeroed("result", ["delivered", "retry", "dead"]),
            studies: zeroed("result", study_results),
            restarts: Counters::default(),
            tasks: Mutex::default(),
            waits: Waits::default(),
            storage: Storage::default(),
        }
    }
}

impl Metrics {
    /// `result` is `accepted`, `replayed` or an `error_code`.
    pub fn admission(&self, result: &'static str) {
        self.0.admissions.get_or_create(&[("result", result)]).inc();
    }

    /// Makes each of these results a series, at zero if it has not been counted yet.
    pub fn declare_admission_results(&self, results: impl Iterator<Item = &'static str>) {
        results.for_each(|result| drop(self.0.admissions.get_or_create(&[("result", result)])));
    }

    pub(crate) fn run_ended(&self, outcome: &Outcome) {
        let mode = match outcome {
            Outcome::Completed(result) => {
                if let Some(code) = result.ai_error_code {
                    self.0.fallbacks.get_or_create(&[("code", code.into())]).inc();
                }
                result.scoring_mode.into()
            }
            Outcome::Failed(code) => {
                self.0.failures.get_or_create(&[("code", code.into())]).inc();
                "none"
            }
        };
        self.0.runs.get_or_create(&[("status", outcome.status().into()), ("mode", mode)]).inc();
    }

    pub(crate) fn ai_calls(&self, log: &CallLog) {
        if !log.calls.is_empty() {
            self.0.ai_duration.observe(log.duration.as_secs_f64());
        }
        for usage in log.calls.iter().filter_map(|call| call.usage) {
            self.0.ai_tokens.get_or_create(&[("kind", "prompt")]).inc_by(usage.prompt_tokens);
            self.0.ai_tokens.get_or_create(&[("kind", "completion")]).inc_by(usage.completion_tokens);
        }
    }

    pub(crate) fn delivery(&self, result: &'static str) {
        self.0.deliveries.get_or_create(&[("result", result)]).inc();
    }

    pub(crate) fn study_ended(&self, failure: Option<StudyFailureCode>) {
        self.0.studies.get_or_create(&[("result", failure.map_or("completed", Into::into))]).inc();
    }

    pub(crate) fn restarts(&self, actor: &'static str) -> Counter {
        self.0.restarts.get_or_create_owned(&[("actor", actor)])
    }

    /// The counters, and the gauges as they stand now.
    pub(crate) async fn render(&self, store: &Store, run_permits: &RunPermits) -> Result<String, fmt::Error> {
        let (runs, bytes) = run_permits.load();
        let mut registry = Registry::with_prefix("leadscore");
        let counted = &self.0;
        registry.register("admissions", "Posted runs, by how they were answered", counted.admissions.clone());
        registry.register("runs", "Runs that this node ended", counted.runs.clone());
        registry.register("run_failures", "Failed runs, by error_code", counted.failures.clone());
        registry.register("ai_fallbacks", "Degraded runs, by ai_error_code", counted.fallbacks.clone());
        registry.register(
            "ai_duration_seconds",
            "The time of both AI calls together",
            counted.ai_duration.clone(),
        );
        registry.register("ai_tokens", "Tokens that providers reported", counted.ai_tokens.clone());
        registry.register("deliveries", "Webhook attempts, by what came of them", counted.deliveries.clone());
        registry.register("studies", "Studies that this node ran to their end", counted.studies.clone());
        registry.register("actor_restarts", "Restarts after a panic", counted.restarts.clone());
        registry.register(
            "log_lines_dropped",
            "Log lines that standard error did not take",
            LOG_LINES_DROPPED.clone(),
        );
        rounds::register(&mut registry, counted.tasks.lock().values());
        counted.waits.register(&mut registry);
        counted.storage.register(&mut registry, store).await;

        let mut gauge = |name, help, value: i64| registry.register(name, help, ConstGauge::new(value));
        gauge("live_runs", "Runs that this node holds", runs as i64);
        gauge("live_bytes", "The memory counted against MAX_LIVE_BYTES", bytes as i64);
        let mut text = String::new();
        encode(&mut text, &registry).map(|()| text)
    }
}
