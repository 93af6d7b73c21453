//! Scoring: one actor for each run. It applies the rules, has Provider make the AI calls, and blends the two scores.
//!
//! It owns the run's request and permits, and its V-Key until Provider takes that for the calls. It takes no messages:
//! it starts with its [`Job`], and stops once Recorder has stored the outcome. It is never restarted, because a run is
//! never scored twice. A panic ends the run as `internal_error`.

mod ai_plan;
mod scheduler;

use std::sync::Arc;

use actix::{Actor, ActorContext, ActorFutureExt, AsyncContext, Context, WrapFuture};
pub use ai_plan::{AiNeed, AiPlan};
use domain::{
    request::ScoringRequest,
    rules,
    run::{FailureCode, Outcome, blend},
};
pub use scheduler::Scheduler;
use tokio::sync::oneshot;
use tracing::{Span, debug, error};

use crate::{
    capacity::Workload,
    fail_point::fail_point,
    provider::{AiJob, CallLog, Interrupted},
    recorder::Run,
    run_cpu::RunCpu,
};

pub struct Job {
    pub request: ScoringRequest,
    pub is_heavy: bool,
    pub ai: AiPlan,
    pub span: Span,
    /// Where a dry run learns how its calls ended, and how long they took.
    pub calls: Option<oneshot::Sender<CallLog>>,
}

pub struct Scoring {
    run: Arc<Run>,
    job: Option<Job>,
    scheduler: Scheduler,
}

impl Actor for Scoring {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let Some(job) = self.job.take() else { return ctx.stop() };
        let scored = score(job, self.run.clone(), self.scheduler.clone());
        ctx.spawn(scored.into_actor(self).map(|scored, this, ctx| this.conclude(scored, ctx)));
    }
}

impl Scoring {
    fn conclude(&mut self, scored: Result<Outcome, Interrupted>, ctx: &mut Context<Self>) {
        let run_id = self.run.identity.run_id;
        let outcome = match scored {
            Ok(outcome) => outcome,
            Err(Interrupted::NoLongerLive) => {
                debug!(%run_id, "the run is no longer live, so nothing more is sent to the provider");
                return ctx.stop();
            }
            Err(error) => {
                error!(%run_id, %error, "cannot score");
                let in_storage = matches!(error, Interrupted::Storage(_));
                Outcome::Failed(if in_storage {
                    FailureCode::StorageError
                } else {
                    FailureCode::InternalError
                })
            }
        };
        fail_point("scoring.conclude");
        let recorded = self.scheduler.recorder.clone().finish(self.run.clone(), outcome);
        ctx.spawn(recorded.into_actor(self).map(|(), _, ctx| ctx.stop()));
    }
}

async fn score(job: Job, run: Arc<Run>, scheduler: Scheduler) -> Result<Outcome, Interrupted> {
    let (Job { request, is_heavy, ai, calls, .. }, Scheduler { provider, recorder, turns }) =
        (job, scheduler);
    let (weights, cpu) = (
        request.scoring_config.weights,
        RunCpu { turns, workload: Workload::of(&run.identity, run.priority) },
    );
    let evaluate = move || (rules::evaluate(&request.snapshot, &request.scoring_config), request);
    let (report, request) = cpu.compute(is_heavy, evaluate).await?;
    fail_point("scoring.score");
    let ai = match ai {
        AiPlan::NoCall(part) => part,
        AiPlan::Reused(answer) => {
            return Ok(Outcome::Completed(blend::conclude_reused(report, weights, *answer)));
        }
        AiPlan::Call(route, permit) => {
            let (run_id, input) = (run.identity.run_id, request.into());
            let step = provider.assess(AiJob { run_id, input, route, permit, recorder, cpu }).await?;
            _ = calls.map(|calls| calls.send(step.log));
            Some(step.answer)
        }
    };
    Ok(Outcome::Completed(blend::conclude(report, weights, ai)))
}

#[cfg(test)]
mod tests;
