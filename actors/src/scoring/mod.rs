//! Scoring: one actor for each run. It applies the rules, has Provider make the AI calls, and blends the two scores.
//!
//! It owns the run's request and permits, and its V-Key until Provider takes that for the calls. It takes no messages:
//! it starts with its [`Job`], and stops once Recorder has stored the outcome. It is never restarted, because a run is
//! never scored twice. A panic ends the run as `internal_error`.

mod ai_plan;
mod scheduler;

use std::{sync::Arc, time::Duration};

use actix::{Actor, ActorContext, ActorFutureExt, AsyncContext, Context, WrapFuture};
pub use ai_plan::{AiNeed, AiPlan};
use domain::{
    ai::{PromptInput, Route},
    request::ScoringRequest,
    rules::{self, RuleReport},
    run::{FailureCode, Outcome, blend},
};
use entities::StoreError;
pub use scheduler::Scheduler;
use tokio::{
    sync::oneshot,
    task::{JoinError, spawn_blocking},
};
use tracing::{Span, debug, error};

use self::ai_plan::fallback;
use crate::{
    provider::{AiPermit, AiStep, CallLost, CallReport},
    recorder::{RecorderClient, Run, Transition},
};

/// Beyond this much memory, a request's rules may take long enough to hold up the other runs on its thread.
const HEAVY_BYTES: usize = 64 << 10;

pub struct Job {
    pub request: ScoringRequest,
    pub footprint: usize,
    pub ai: AiPlan,
    pub span: Span,
    /// Where a dry run learns how its calls ended, and how long they took.
    pub calls: Option<oneshot::Sender<(Vec<CallReport>, Duration)>>,
}

/// Why a run has no result.
#[derive(Debug, thiserror::Error)]
enum ScoringError {
    #[error("the run has ended or was erased")]
    NoLongerLive,
    #[error(transparent)]
    Storage(#[from] StoreError),
    #[error(transparent)]
    CallLost(#[from] CallLost),
    #[error("the rules panicked")]
    Rules(#[from] JoinError),
}

pub struct Scoring {
    run: Arc<Run>,
    job: Option<Job>,
    recorder: RecorderClient,
}

impl Actor for Scoring {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let Some(job) = self.job.take() else { return ctx.stop() };
        let scored = score(job, self.run.clone(), self.recorder.clone());
        ctx.spawn(scored.into_actor(self).map(|scored, this, ctx| this.conclude(scored, ctx)));
    }
}

impl Scoring {
    fn conclude(&mut self, scored: Result<Outcome, ScoringError>, ctx: &mut Context<Self>) {
        let run_id = self.run.identity.run_id;
        let outcome = match scored {
            Ok(outcome) => outcome,
            Err(ScoringError::NoLongerLive) => {
                debug!(%run_id, "the run is no longer live, so nothing was sent to the provider");
                return ctx.stop();
            }
            Err(error) => {
                error!(%run_id, %error, "cannot score");
                let in_storage = matches!(error, ScoringError::Storage(_));
                Outcome::Failed(if in_storage {
                    FailureCode::StorageError
                } else {
                    FailureCode::InternalError
                })
            }
        };
        let recorded = self.recorder.clone().finish(self.run.clone(), outcome);
        ctx.spawn(recorded.into_actor(self).map(|(), _, ctx| ctx.stop()));
    }
}

async fn score(job: Job, run: Arc<Run>, recorder: RecorderClient) -> Result<Outcome, ScoringError> {
    let Job { request, footprint, ai, calls, .. } = job;
    let weights = request.scoring_config.weights;
    let (report, request) = apply_rules(request, footprint).await?;
    let ai = match ai {
        AiPlan::NoCall(part) => part,
        AiPlan::Reused(answer) => {
            return Ok(Outcome::Completed(blend::conclude_reused(report, weights, *answer)));
        }
        AiPlan::Call(route, permit) => match permit.wait_for_slot().await? {
            Err(code) => fallback(code),
            Ok(()) => {
                let step = assess(request.into(), route, permit, &run, &recorder).await?;
                _ = calls.map(|calls| calls.send((step.calls, step.duration)));
                Some(step.answer)
            }
        },
    };
    Ok(Outcome::Completed(blend::conclude(report, weights, ai)))
}

async fn apply_rules(
    request: ScoringRequest,
    footprint: usize,
) -> Result<(RuleReport, ScoringRequest), JoinError> {
    let evaluate = move || (rules::evaluate(&request.snapshot, &request.scoring_config), request);
    if footprint < HEAVY_BYTES { Ok(evaluate()) } else { spawn_blocking(evaluate).await }
}

async fn assess(
    input: PromptInput,
    route: Route,
    permit: AiPermit,
    run: &Run,
    recorder: &RecorderClient,
) -> Result<AiStep, ScoringError> {
    // Written only now, after the wait: a run that was erased meanwhile must not reach a provider.
    match recorder.start(run.identity.run_id).await? {
        Transition::Made => Ok(permit.assess(input, route).await?),
        Transition::Lost => Err(ScoringError::NoLongerLive),
    }
}

#[cfg(test)]
mod tests;
