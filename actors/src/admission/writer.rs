//! One batch's way through Admission.

use std::sync::Arc;

use domain::{
    run::{RunIdentity, RunStatus},
    values::ids::NodeId,
};
use entities::{
    Store, StoreError,
    runs::{self, Existing},
};
use futures_util::future::join_all;
use tracing::{debug, error, error_span, warn};

use super::{Admit, Admitted, candidate::Candidate};
use crate::{
    AdmitError, Metrics, Routing,
    batcher::isolating_bad_rows,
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

/// Who holds a candidate's idempotency key.
enum Holder {
    Itself,
    Another(Existing),
    Nobody,
}

impl AdmissionWriter {
    pub(super) async fn admit(&self, batch: Vec<Admit>) -> Vec<Result<Admitted, AdmitError>> {
        let candidates = join_all(batch.into_iter().map(|message| self.candidate(message))).await;
        let holders = isolating_bad_rows(&candidates, async |candidates| {
            let result = match self.commit(candidates).await {
                Err(StoreError::Unavailable(_)) => self.commit(candidates).await,
                result => result,
            };
            result.inspect_err(|error| warn!(%error, requests = candidates.len(), "cannot admit"))
        })
        .await;
        candidates
            .into_iter()
            .zip(holders)
            .map(|(candidate, holder)| self.answer(candidate, holder.ok()))
            .collect()
    }

    /// Inserts those that have their permits, and looks up whoever was not inserted.
    async fn commit(&self, candidates: &[Candidate]) -> Result<Vec<Holder>, StoreError> {
        let permitted: Vec<_> = candidates.iter().filter_map(Candidate::as_new_run).collect();
        let inserted = runs::insert(&self.store, self.node, &permitted).await?;
        let identities = candidates.iter().map(|candidate| &candidate.identity);
        let others: Vec<_> = identities.clone().filter(|run| !inserted.contains(&run.run_id)).collect();
        let existing = runs::find_existing(&self.store, &others).await?;
        let holder = |run: &RunIdentity| {
            if inserted.contains(&run.run_id) {
                return Holder::Itself;
            }
            match existing.get(&run.into()) {
                Some(found) if found.summary.run_id == run.run_id => Holder::Itself,
                Some(found) => Holder::Another(found.clone()),
                None => Holder::Nobody,
            }
        };
        Ok(identities.map(holder).collect())
    }

    fn answer(&self, candidate: Candidate, holder: Option<Holder>) -> Result<Admitted, AdmitError> {
        match (holder, &candidate.permits) {
            (Some(Holder::Itself), _) => self.schedule(candidate),
            (Some(Holder::Another(run)), _) if run.fingerprint == candidate.canonical.fingerprint => {
                Ok(Admitted::Replay(run.summary))
            }
            (Some(Holder::Another(run)), _) => Err(AdmitError::IdempotencyConflict(run.summary.run_id)),
            (Some(_), &Err(refusal)) => Err(refusal),
            // `Nobody`, with permits: the run that held the key was erased between the two statements.
            (Some(Holder::Nobody), Ok(_)) | (None, _) => Err(AdmitError::StorageUnavailable),
        }
    }

    fn schedule(&self, candidate: Candidate) -> Result<Admitted, AdmitError> {
        let Candidate { identity, request, priority, request_span, thread, permits, .. } = candidate;
        let (permits, run_id, summary) = (permits?, identity.run_id, identity.summary(RunStatus::Pending));
        // At the error level, so that every line of the run has these ids whatever RUST_LOG says.
        let span = error_span!(
            parent: &request_span,
            "run",
            app_id = %identity.app_id,
            account_id = identity.account_id.as_str(),
            request_id = %identity.request_id,
            %run_id,
        );
        let _entered = span.enter();
        let run = Arc::new(Run { identity, format: permits.format, priority, _ticket: Some(permits.run) });
        let job =
            Job { request, footprint: permits.footprint, ai: permits.ai, span: span.clone(), calls: None };
        if self.scheduler.schedule(&thread, run, job).is_err() {
            error!(%run_id, "a committed run could not be scheduled");
            return Err(AdmitError::SchedulingFailed(run_id));
        }
        debug!(%run_id, app_id = %summary.app_id, "run admitted");
        Ok(Admitted::New(summary))
    }
}
