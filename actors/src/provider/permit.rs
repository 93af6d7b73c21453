//! A run's side of Provider: the permit that it holds, and the gate that each of its calls passes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use actix::Addr;
use domain::ai::{AiErrorCode, AiFailure, Assessment, PromptInput, Route};
use tokio::sync::oneshot;
use tracing::Span;

use super::{Assess, CallEnded, CallReport, Provider, Release, Wait, client::CallGate, schedule::PermitId};

/// A place among the runs that call the provider or wait to. Dropping it frees the place and stops the calls.
pub struct AiPermit {
    id: Arc<PermitId>,
    provider: Addr<Provider>,
}

/// What a run's calls came to.
#[derive(Debug)]
pub struct AiStep {
    pub answer: Result<Assessment, AiFailure>,
    pub calls: Vec<CallReport>,
    /// The time of the calls, without the waits before them.
    pub duration: Duration,
}

/// A call may have been made, and none is ever repeated.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("a panic in the provider actor lost the call")]
pub struct CallLost;

impl AiPermit {
    pub(super) fn new(id: Arc<PermitId>, provider: Addr<Provider>) -> Self {
        Self { id, provider }
    }

    /// Returns when the run has a slot, or with the code of its fallback once it has waited a whole timeout.
    pub async fn wait_for_slot(&self) -> Result<Result<(), AiErrorCode>, CallLost> {
        wait(&self.provider, *self.id, false).await
    }

    /// Makes both calls, inside the current span.
    pub async fn assess(self, input: PromptInput, route: Route) -> Result<AiStep, CallLost> {
        let (reply, step) = oneshot::channel();
        self.provider.do_send(Assess { id: *self.id, input, route, span: Span::current(), reply });
        step.await.map_err(|_| CallLost)
    }
}

impl Drop for AiPermit {
    fn drop(&mut self) {
        self.provider.do_send(Release(*self.id));
    }
}

async fn wait(
    provider: &Addr<Provider>,
    id: PermitId,
    for_call: bool,
) -> Result<Result<(), AiErrorCode>, CallLost> {
    let (reply, answer) = oneshot::channel();
    provider.do_send(Wait { id, for_call, reply });
    answer.await.map_err(|_| CallLost)
}

pub(super) struct Gate {
    id: PermitId,
    provider: Addr<Provider>,
    calls: Vec<CallReport>,
    call_started: Instant,
    duration: Duration,
    lost: Option<CallLost>,
}

impl Gate {
    pub(super) fn new(id: PermitId, provider: Addr<Provider>) -> Self {
        Self {
            id,
            provider,
            calls: Vec::new(),
            call_started: Instant::now(),
            duration: Duration::ZERO,
            lost: None,
        }
    }

    /// A lost wait is our own fault, so it must not pass for a failure of the provider.
    pub(super) fn finish(self, answer: Result<Assessment, AiFailure>) -> Result<AiStep, CallLost> {
        self.lost.map_or(Ok(AiStep { answer, calls: self.calls, duration: self.duration }), Err)
    }
}

impl CallGate for Gate {
    async fn before_call(&mut self) -> Result<(), AiErrorCode> {
        let answer = wait(&self.provider, self.id, true).await;
        (self.call_started, self.lost) = (Instant::now(), answer.err());
        answer.unwrap_or(Err(AiErrorCode::AiUnavailable))
    }

    fn after_call(&mut self, report: CallReport) {
        self.duration += self.call_started.elapsed();
        self.calls.push(report);
        self.provider.do_send(CallEnded(self.id, report));
    }
}
