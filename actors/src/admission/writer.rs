//! One batch's way through Admission.

use std::sync::Arc;

use actix::ArbiterHandle;
use domain::{
    request::{Canonical, ScoringRequest},
    run::{RunIdentity, RunStatus},
    values::ids::{NodeId, RunId},
    webhook::EventFormat,
};
use entities::{
    Store, StoreError,
    runs::{self, Existing, NewRun},
};
use tracing::{debug, error, warn};
use uuid::Uuid;

use super::{Admit, Admitted};
use crate::{
    AdmitError, Limit, Overload, Reservation, Routing,
    batcher::isolating_bad_rows,
    recorder::Run,
    scoring::{AiPlan, Job, Scheduler},
    tickets::{Ticket, Tickets},
};

#[derive(Clone)]
pub struct AdmissionWriter {
    pub store: Store,
    pub node: NodeId,
    pub tickets: Tickets,
    pub routing: Routing,
    pub scheduler: Scheduler,
}

struct Candidate {
    identity: RunIdentity,
    request: ScoringRequest,
    canonical: Canonical,
    ai_profile_version: Option<i32>,
    /// A refusal counts only if the request turns out not to be a replay.
    seat: Result<Seat, AdmitError>,
    _room: Reservation,
}

struct Seat {
    ticket: Ticket,
    footprint: usize,
    format: EventFormat,
    ai: AiPlan,
    thread: ArbiterHandle,
}

/// Who holds a candidate's idempotency key.
enum Holder {
    Itself,
    Another(Existing),
    Nobody,
}

impl AdmissionWriter {
    pub(super) async fn admit(&self, batch: Vec<Admit>) -> Vec<Result<Admitted, AdmitError>> {
        let candidates: Vec<_> = batch.into_iter().map(|message| self.seat(message)).collect();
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

    fn seat(&self, Admit { caller, request, canonical, vkey, room, thread }: Admit) -> Candidate {
        let identity = RunIdentity::of(&request, RunId(Uuid::now_v7()), caller.app_id, self.store.stamp());
        let ai_profile_version = caller.active_profile.as_ref().map(|profile| profile.version);
        let seat =
            self.routing.mapping(caller.app_id).ok_or(AdmitError::CallbackUnavailable).and_then(|mapping| {
                let ai = AiPlan::new(&request, caller.active_profile, vkey, &self.routing);
                let ai_place =
                    matches!(ai, AiPlan::Call(_)).then(|| (identity.app_id, identity.account_id.clone()));
                let footprint = canonical.footprint();
                let ticket = self.tickets.take(identity.run_id, footprint, ai_place);
                Ok(Seat {
                    ticket: ticket.ok_or(Overload::from(Limit::MaxLiveRuns))?,
                    footprint,
                    format: mapping.format(),
                    ai,
                    thread,
                })
            });
        Candidate { identity, request, canonical, ai_profile_version, seat, _room: room }
    }

    /// Inserts those that have a seat, and looks up whoever was not inserted.
    async fn commit(&self, candidates: &[Candidate]) -> Result<Vec<Holder>, StoreError> {
        let seated: Vec<_> = candidates.iter().filter_map(Candidate::as_new_run).collect();
        let inserted = runs::insert(&self.store, self.node, &seated).await?;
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
        match (holder, candidate.seat) {
            (Some(Holder::Itself), Ok(seat)) => self.schedule(candidate.identity, candidate.request, seat),
            (Some(Holder::Another(run)), _) if run.fingerprint == candidate.canonical.fingerprint => {
                Ok(Admitted::Replay(run.summary))
            }
            (Some(Holder::Another(run)), _) => Err(AdmitError::IdempotencyConflict(run.summary.run_id)),
            (Some(_), Err(refusal)) => Err(refusal),
            // `Nobody`, with a seat: the run that held the key was erased between the two statements.
            (Some(Holder::Nobody), Ok(_)) | (None, _) => Err(AdmitError::StorageUnavailable),
        }
    }

    fn schedule(
        &self,
        identity: RunIdentity,
        request: ScoringRequest,
        seat: Seat,
    ) -> Result<Admitted, AdmitError> {
        let (run_id, summary) = (identity.run_id, identity.summary(RunStatus::Pending));
        let run = Arc::new(Run {
            identity,
            format: seat.format,
            priority: Default::default(),
            _ticket: Some(seat.ticket),
        });
        let job = Job { request, footprint: seat.footprint, ai: seat.ai };
        if self.scheduler.schedule(&seat.thread, run, job).is_err() {
            error!(%run_id, "a committed run could not be scheduled");
            return Err(AdmitError::SchedulingFailed(run_id));
        }
        debug!(%run_id, app_id = %summary.app_id, "run admitted");
        Ok(Admitted::New(summary))
    }
}

impl Candidate {
    fn as_new_run(&self) -> Option<NewRun<'_>> {
        self.seat.as_ref().ok().map(|seat| NewRun {
            identity: &self.identity,
            request: &self.canonical,
            protocol: seat.format.protocol,
            priority: Default::default(),
            ai_profile_version: self.ai_profile_version,
        })
    }
}
