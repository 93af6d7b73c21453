//! Taking a request's permits, which comes before its insert.

use std::time::Instant;

use actix::ArbiterHandle;
use domain::{
    request::{Canonical, ScoringRequest},
    run::{Priority, RunIdentity},
    values::ids::RunId,
    webhook::EventFormat,
};
use entities::runs::{NewRun, ReuseTag};
use tracing::Span;
use uuid::Uuid;

use super::{AdmissionWriter, Admit, Arrival};
use crate::{
    AdmitError, MemoryPermit,
    capacity::{RunPermit, Workload},
    scoring::{AiNeed, AiPlan},
};

/// A request that becomes a run unless its idempotency key is taken.
pub(super) struct Candidate {
    pub identity: RunIdentity,
    pub request: ScoringRequest,
    pub canonical: Canonical,
    pub priority: Priority,
    pub ai_profile_version: Option<i32>,
    pub reuse: Option<ReuseTag>,
    pub request_span: Span,
    pub thread: ArbiterHandle,
    pub deadline: Instant,
    /// What the run needs to start, or why it cannot, such as overload or no webhook mapping. The error is the answer
    /// only if no run has the idempotency key.
    pub permits: Result<Permits, AdmitError>,
    _memory: MemoryPermit,
}

/// All that a run needs in order to start.
pub(super) struct Permits {
    pub run: RunPermit,
    pub format: EventFormat,
    pub ai: AiPlan,
}

impl AdmissionWriter {
    pub(super) fn candidate(&self, Arrival { message, tag, earlier_answer }: Arrival) -> Candidate {
        let Admit { caller, request, canonical, priority, vkey, memory, thread, span, queued_at, deadline } =
            message;
        self.metrics.admission_wait(queued_at.elapsed());
        let identity = RunIdentity::of(&request, RunId(Uuid::now_v7()), caller.app_id, self.store.stamp());
        let ai_profile_version = caller.active_profile.as_ref().map(|profile| profile.version);
        let ai =
            AiNeed::of(&request, caller.active_profile, vkey, &self.routing).unless_answered(earlier_answer);
        let permits = self.take_permits(&identity, priority, canonical.footprint(), ai);
        Candidate {
            identity,
            request,
            canonical,
            priority,
            ai_profile_version,
            reuse: tag,
            request_span: span,
            thread,
            deadline,
            permits,
            _memory: memory,
        }
    }

    fn take_permits(
        &self,
        run: &RunIdentity,
        priority: Priority,
        footprint: usize,
        ai: AiNeed,
    ) -> Result<Permits, AdmitError> {
        let format = self.routing.mapping(run.app_id).ok_or(AdmitError::CallbackUnavailable)?.format();
        let workload = Workload::of(run, priority);
        let run = self.run_permits.take(run.run_id, workload.clone(), footprint)?;
        let ai = ai.reserve(&self.scheduler.provider.permits, workload, false)?;
        Ok(Permits { run, format, ai })
    }
}

impl Candidate {
    /// Returns `None` if the request was refused.
    pub(super) fn as_new_run(&self) -> Option<NewRun<'_>> {
        self.permits.as_ref().ok().map(|permits| NewRun {
            identity: &self.identity,
            request: &self.canonical,
            protocol: permits.format.protocol,
            ai_profile_version: self.ai_profile_version,
            priority: self.priority,
            deadline: self.deadline,
        })
    }
}
