//! Inserting a batch of candidates, and answering each from what the database says about its idempotency key.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Instant,
};

use domain::{run::RunStatus, values::ids::NodeId};
use entities::{
    Store, StoreError,
    runs::{self, ExistingRun},
};
use tokio::time::sleep_until;
use tracing::{debug, error, error_span, warn};

use super::{Admitted, Arrival, Waiting, candidate::Candidate};
use crate::{
    AdmitError, Metrics, Routing,
    batch::{Batcher, Queued, isolating_bad_rows, until_stored},
    capacity::RunPermits,
    recorder::Run,
    scoring::{Job, Scheduler},
};

#[derive(Clone)]
pub struct AdmissionWriter {
    pub store: Store,
    pub node: NodeId,
    pub run_permits: RunPermits,
    pub metrics: Metrics,
    pub routing: Routing,
    pub scheduler: Scheduler,
}

/// The queues for the candidates that one insert does not settle. They are worked on apart from it, so that neither
/// can hold up a new run.
pub(super) struct FollowUpQueues {
    pub not_inserted: Batcher<Candidate, Result<Admitted, AdmitError>>,
    pub in_doubt: Batcher<Candidate, Result<Admitted, AdmitError>>,
}

/// Which run has a candidate's idempotency key.
enum KeyOwner {
    Itself,
    Another(ExistingRun),
    Nobody,
}

impl AdmissionWriter {
    /// Commits the new runs, and schedules each at once.
    pub(super) async fn admit(&self, batch: Vec<Waiting<Arrival>>, follow_ups: &FollowUpQueues) {
        let candidates = batch.into_iter().filter_map(|waiting| {
            let (arrival, caller) = waiting.split();
            Some(caller.with(catch_unwind(AssertUnwindSafe(|| self.candidate(arrival))).ok()?))
        });
        let (permitted, refused): (Vec<_>, Vec<_>) =
            candidates.partition(|waiting| waiting.item.permits.is_ok());
        let inserted = isolating_bad_rows(&permitted, async |batch| self.insert(batch).await).await;
        for (mut waiting, inserted) in permitted.into_iter().zip(inserted) {
            match inserted {
                Ok(true) => self.answer(waiting, Ok(KeyOwner::Itself)),
                Ok(false) => {
                    // The permits are returned now. This error counts only if the look-up finds no run with the key.
                    waiting.item.permits = Err(AdmitError::StorageUnavailable);
                    follow_ups.not_inserted.push(waiting);
                }
                Err(error) if error.may_have_committed() => follow_ups.in_doubt.push(waiting),
                Err(error) => self.answer(waiting, Err(error)),
            }
        }
        refused.into_iter().for_each(|waiting| follow_ups.not_inserted.push(waiting));
    }

    /// Answers each candidate as a replay or a conflict, or else with its refusal.
    pub(super) async fn look_up(&self, batch: Vec<Waiting<Candidate>>) {
        let key_owners = isolating_bad_rows(&batch, async |batch| self.key_owners(batch).await).await;
        batch.into_iter().zip(key_owners).for_each(|(waiting, key_owner)| self.answer(waiting, key_owner));
    }

    /// Finds out what became of an insert that got no answer. Repeating it could bring back a lead that has been erased
    /// since. If it did commit, the run is scheduled, although its caller may have had a 503.
    pub(super) async fn resolve(&self, batch: Vec<Waiting<Candidate>>) {
        let key_owners = async |batch: &[Waiting<Candidate>]| {
            isolating_bad_rows(batch, async |batch| until_stored(|| self.key_owners(batch)).await).await
        };
        let (found, mut unseen) = (key_owners(&batch).await, Vec::new());
        for (waiting, key_owner) in batch.into_iter().zip(found) {
            match key_owner {
                Ok(KeyOwner::Itself) => self.answer(waiting, key_owner),
                _ => unseen.push(waiting),
            }
        }
        let Some(deadline) = unseen.iter().map(|waiting| waiting.item.deadline).max() else { return };

        // The insert may be on its way until its deadline, and may then take any time to commit.
        sleep_until(deadline.into()).await;
        _ = until_stored(|| runs::wait_for_inserts(&self.store)).await;
        let found = key_owners(&unseen).await;
        unseen.into_iter().zip(found).for_each(|(waiting, key_owner)| self.answer(waiting, key_owner));
    }

    /// Returns, for each candidate, whether it was stored.
    async fn insert(&self, batch: &[Waiting<Candidate>]) -> Result<Vec<bool>, StoreError> {
        if batch.is_empty() {
            return Ok(Vec::new());
        }
        let rows: Vec<_> = batch.iter().filter_map(|waiting| waiting.item.as_new_run()).collect();
        let started = Instant::now();
        let inserted = runs::insert(&self.store, self.node, &rows).await;
        let inserted = inserted.inspect_err(|error| warn!(%error, requests = batch.len(), "cannot admit"))?;
        self.metrics.commit("admit", started.elapsed());
        Ok(batch.iter().map(|waiting| inserted.contains(&waiting.item.identity.run_id)).collect())
    }

    async fn key_owners(&self, batch: &[Waiting<Candidate>]) -> Result<Vec<KeyOwner>, StoreError> {
        let runs: Vec<_> = batch.iter().map(|waiting| &waiting.item.identity).collect();
        let existing = runs::find_existing(&self.store, &runs).await;
        let existing =
            existing.inspect_err(|error| warn!(%error, requests = batch.len(), "cannot look up replays"))?;
        let key_owners = runs.into_iter().map(|run| match existing.get(&run.into()) {
            Some(found) if found.summary.run_id == run.run_id => KeyOwner::Itself,
            Some(found) => KeyOwner::Another(found.clone()),
            None => KeyOwner::Nobody,
        });
        Ok(key_owners.collect())
    }

    fn answer(&self, waiting: Waiting<Candidate>, key_owner: Result<KeyOwner, StoreError>) {
        let (candidate, caller) = Queued::split(waiting);
        caller.answer(match key_owner {
            Ok(KeyOwner::Itself) => self.schedule(candidate),
            Ok(KeyOwner::Another(run)) if run.fingerprint == candidate.canonical.fingerprint => {
                Ok(Admitted::Replay(run.summary))
            }
            Ok(KeyOwner::Another(run)) => Err(AdmitError::IdempotencyConflict(run.summary.run_id)),
            Ok(KeyOwner::Nobody) => Err(candidate.permits.err().unwrap_or(AdmitError::StorageUnavailable)),
            Err(_) => Err(AdmitError::StorageUnavailable),
        });
    }

    fn schedule(&self, candidate: Candidate) -> Result<Admitted, AdmitError> {
        let is_heavy = candidate.request.is_heavy(&candidate.canonical);
        let Candidate { identity, request, priority, reuse, request_span, thread, permits, .. } = candidate;
        let (permits, run_id, summary) = (permits?, identity.run_id, identity.summary(RunStatus::Pending));
        // The span has the error level, so that every line of the run has these ids whatever RUST_LOG says.
        let span = error_span!(
            parent: &request_span,
            "run",
            app_id = %identity.app_id,
            account_id = identity.account_id.as_str(),
            request_id = %identity.request_id,
            %run_id,
        );
        let _entered = span.enter();
        let (format, _permit) = (permits.format, Some(permits.run.started(Instant::now())));
        let run = Arc::new(Run { identity, format, priority, reuse, span: span.clone(), _permit });
        let job = Job { request, is_heavy, ai: permits.ai, span: span.clone(), calls: None };
        if self.scheduler.schedule(&thread, run, job).is_err() {
            error!(%run_id, "a committed run could not be scheduled");
            return Err(AdmitError::SchedulingFailed(run_id));
        }
        debug!(%run_id, app_id = %summary.app_id, "run admitted");
        Ok(Admitted::New(summary))
    }
}
