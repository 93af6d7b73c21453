//! Scoring: one actor per run. It owns the request and the V-Key, and does rules, the AI step and the blend.
//!
//! It is never restarted, as a run is never scored twice. A panic ends its run as `internal_error`.

mod scheduler;

use std::sync::Arc;

use actix::{Actor, ActorContext, ActorFutureExt, Addr, AsyncContext, Context, MailboxError, WrapFuture};
use domain::{
    ai::{self, AiFailure, AiProfile, Assessment, PromptInput, Route, VKey},
    request::ScoringRequest,
    rules::{self, RuleReport},
    run::{FailureCode, Outcome, blend},
};
use entities::StoreError;
pub use scheduler::Scheduler;
use tokio::task::{JoinError, spawn_blocking};
use tracing::{debug, error};

use crate::{
    Routing,
    provider::{Assess, Provider, TakeSlot},
    recorder::{RecorderClient, Run, Transition},
};

/// Beyond this much memory, a request's rules may take long enough to hold up the other runs on its thread.
const HEAVY_BYTES: usize = 64 << 10;

pub struct Job {
    pub request: ScoringRequest,
    pub footprint: usize,
    pub ai: AiPlan,
}

/// What a run will do about AI. It is settled at admission, and only `Call` keeps the V-Key.
pub enum AiPlan {
    NotWanted,
    Unavailable(AiFailure),
    Call(Route),
}

impl AiPlan {
    pub fn new(
        request: &ScoringRequest,
        profile: Option<Arc<AiProfile>>,
        vkey: Option<VKey>,
        routing: &Routing,
    ) -> Self {
        if !request.scoring_config.weights.wants_ai() {
            return Self::NotWanted;
        }
        match ai::route(profile, vkey, &routing.providers()) {
            Ok(route) => Self::Call(route),
            Err(code) => Self::Unavailable(AiFailure::without_a_call(code)),
        }
    }
}

/// Why a run has no result.
#[derive(Debug, thiserror::Error)]
enum ScoringError {
    #[error("the run has ended or was erased")]
    NoLongerLive,
    #[error(transparent)]
    Storage(#[from] StoreError),
    /// The call may have been made, and is never repeated.
    #[error("the provider actor lost the call")]
    CallLost(#[from] MailboxError),
    #[error("the rules panicked")]
    Rules(#[from] JoinError),
}

pub struct Scoring {
    run: Arc<Run>,
    job: Option<Job>,
    provider: Addr<Provider>,
    recorder: RecorderClient,
}

impl Actor for Scoring {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let Some(job) = self.job.take() else { return ctx.stop() };
        let scored = score(job, self.run.clone(), self.provider.clone(), self.recorder.clone());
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

async fn score(
    job: Job,
    run: Arc<Run>,
    provider: Addr<Provider>,
    recorder: RecorderClient,
) -> Result<Outcome, ScoringError> {
    let Job { request, footprint, ai } = job;
    let weights = request.scoring_config.weights;
    let (report, request) = apply_rules(request, footprint).await?;
    let ai = match ai {
        AiPlan::NotWanted => None,
        AiPlan::Unavailable(failure) => Some(Err(failure)),
        AiPlan::Call(route) => Some(assess(request.into(), route, &run, &provider, &recorder).await?),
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
    run: &Run,
    provider: &Addr<Provider>,
    recorder: &RecorderClient,
) -> Result<Result<Assessment, AiFailure>, ScoringError> {
    let slot = provider.send(TakeSlot).await?.ok_or(MailboxError::Closed)?;
    // Written only now, after the wait: a run that was erased meanwhile must not reach a provider.
    match recorder.start(run.identity.run_id).await? {
        Transition::Made => Ok(provider.send(Assess { input, route, slot }).await?),
        Transition::Lost => Err(ScoringError::NoLongerLive),
    }
}

#[cfg(test)]
mod tests;
