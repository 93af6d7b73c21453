//! Moving runs on. A run that has ended or been erased is left as it is.

use std::collections::HashSet;

use domain::{
    ai::{ReuseKey, Usage},
    run::{
        Outcome, Priority, RunIdentity,
        result::{RunResult, ScoringMode},
    },
    values::{
        ids::{EventId, RunId},
        time::Timestamp,
    },
    webhook::Protocol,
};
use sea_orm::{ActiveEnum, ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use uuid::Uuid;

use super::stored_result;
use crate::{
    Store, StoreError,
    events::Lease,
    models::result::{self, AiSource},
    store::BatchStatement,
};

const MARK_RUNNING: &str = "UPDATE live_runs SET running = true WHERE run_id IN_BATCH RETURNING run_id";
pub(crate) const DELETE_LIVE_RUNS: &str = "DELETE FROM live_runs WHERE run_id IN_BATCH RETURNING run_id";
const INSERT_RESULTS: &str = "INSERT INTO results (run_id, event_id, app_id, created_at, finished_at, status,
        degraded, error_code, result, event_body, ai_source, prompt_tokens, completion_tokens, reuse_key, captured_at)
    SELECT key, event_id, app_id, created_at, finished_at, status,
        degraded, error_code, result, event_body, ai_source, prompt_tokens, completion_tokens, reuse_key, captured_at
    FROM batch";
const INSERT_EVENTS: &str = "INSERT INTO outbox (run_id, event_id, app_id, account_id, protocol, priority,
        created_at, due_at, lease, leased_by, state)
    SELECT key, event_id, app_id, account_id, protocol, priority, created_at, due_at, lease, leased_by, 'pending'
    FROM batch";

/// Returns the runs that are still live.
pub async fn mark_running(store: &Store, runs: &[RunId]) -> Result<HashSet<RunId>, StoreError> {
    let update = BatchStatement::new(MARK_RUNNING, runs, |run| run.0);
    let rows = store.write(async |db| update.run(db).await).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get("", "run_id")?))).collect()
}

/// What a later run is compared with, to decide whether it may take this run's AI answer.
#[derive(Clone, Copy)]
pub struct ReuseTag {
    pub key: ReuseKey,
    pub captured_at: Timestamp,
}

/// A run's last transition, and the event that tells of it.
pub struct FinishedRun<'a> {
    pub identity: &'a RunIdentity,
    pub outcome: &'a Outcome,
    pub finished_at: Timestamp,
    pub reuse: Option<ReuseTag>,
    pub event_id: EventId,
    pub event_body: String,
    pub protocol: Protocol,
    pub priority: Priority,
    /// Without a lease, the event is due at once.
    pub lease: Option<Lease>,
}

impl FinishedRun<'_> {
    fn result(&self) -> Option<&RunResult> {
        match self.outcome {
            Outcome::Completed(result) => Some(result),
            Outcome::Failed(_) => None,
        }
    }

    fn ai_source(&self) -> Option<AiSource> {
        let hybrid = self.result().filter(|result| result.scoring_mode == ScoringMode::Hybrid)?;
        Some(if hybrid.ai_reused_from.is_some() { AiSource::Reused } else { AiSource::Called })
    }

    /// Only an answer that the run got from its own calls may be reused.
    fn reuse_tag(&self) -> Option<&ReuseTag> {
        self.reuse.as_ref().filter(|_| self.ai_source() == Some(AiSource::Called))
    }

    /// A provider may report any number. The cap keeps sums of them from overflowing.
    fn tokens(&self, kind: fn(Usage) -> u64) -> Option<i32> {
        Some(i32::try_from(kind(self.result()?.ai_usage?)).unwrap_or(i32::MAX))
    }
}

/// Commits each result with its event, and returns the runs that were still live. Of two for one run, the first counts.
pub async fn finish(store: &Store, runs: &[FinishedRun<'_>]) -> Result<HashSet<RunId>, StoreError> {
    let mut runs: Vec<&FinishedRun> = runs.iter().collect();
    runs.sort_by_key(|run| run.identity.run_id);
    runs.dedup_by_key(|run| run.identity.run_id);
    let now = store.now();

    let results = BatchStatement::new(INSERT_RESULTS, &runs, |run| run.identity.run_id.0)
        .column("event_id", |run| run.event_id.0)
        .column("app_id", |run| run.identity.app_id.0)
        .column("created_at", |run| run.identity.created_at.utc())
        .column("finished_at", |run| run.finished_at.utc())
        .column("status", |run| <&str>::from(run.outcome.status()))
        .column("degraded", |run| run.result().map(|result| result.degraded))
        .column("error_code", |run| match run.outcome {
            Outcome::Completed(_) => None,
            Outcome::Failed(code) => Some(<&str>::from(*code)),
        })
        .column("result", |run| run.result().and_then(|result| stored_result::to_json(result).ok()))
        .column("event_body", |run| run.event_body.as_str())
        .column("ai_source", |run| run.ai_source().map(ActiveEnum::into_value))
        .column("prompt_tokens", |run| run.tokens(|usage| usage.prompt_tokens))
        .column("completion_tokens", |run| run.tokens(|usage| usage.completion_tokens))
        .column("reuse_key", |run| run.reuse_tag().map(|tag| tag.key.0.to_vec()))
        .column("captured_at", |run| run.reuse_tag().map(|tag| tag.captured_at.utc()));
    let events = BatchStatement::new(INSERT_EVENTS, &runs, |run| run.identity.run_id.0)
        .column("event_id", |run| run.event_id.0)
        .column("app_id", |run| run.identity.app_id.0)
        .column("account_id", |run| run.identity.account_id.as_str())
        .column("protocol", |run| <&str>::from(run.protocol))
        .column("priority", |run| <&str>::from(run.priority))
        .column("created_at", |run| run.finished_at.utc())
        .column("due_at", |run| run.lease.map_or(run.finished_at.min(now), |lease| lease.until).utc())
        .column("lease", |run| run.lease.map(|lease| lease.token))
        .column("leased_by", |run| run.lease.map(|lease| lease.holder.0));

    let guard = BatchStatement::new(DELETE_LIVE_RUNS, &runs, |run| run.identity.run_id.0);
    let follow_ups = [results.for_returned("run_id"), events.for_returned("run_id")];
    Ok(store.write_guarded(guard, &follow_ups).await?.into_iter().map(RunId).collect())
}

/// Returns those of `events` that some run has ended with. It tells whether a commit with no answer did happen.
pub async fn ended_with(store: &Store, events: &[EventId]) -> Result<HashSet<EventId>, StoreError> {
    let select = result::Entity::find()
        .select_only()
        .column(result::Column::EventId)
        .filter(result::Column::EventId.is_in(events.iter().map(|event| event.0)));
    let ids: Vec<Uuid> = store.read(async |db| Ok(select.into_tuple().all(db).await?)).await?;
    Ok(ids.into_iter().map(EventId).collect())
}
