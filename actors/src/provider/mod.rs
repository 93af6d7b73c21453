//! Provider: decides which run may call the AI provider when, and makes the calls.
//!
//! It owns the [`CallSchedule`], which holds the slots, the waiting runs, each key's pace and the provider's health, and it
//! owns a task for each run that is making its calls. Admission sends [`TakeAiPermit`] to get an [`AiPermit`]. The permit
//! sends the rest: [`Wait`] before the run is written as `running` and before each call, [`Assess`] to start the task,
//! [`CallEnded`] after each call, and [`Release`] when it is dropped, which also stops the task.
//!
//! A restart keeps the calls in flight and the waiting runs, and loses only the message that was being handled. The run
//! that sent it is refused or ends as `internal_error`, and so does a run whose task panics.

mod client;
mod permit;
mod request;
mod schedule;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Instant,
};

use actix::{Actor, AsyncContext, Context, Handler, Message, SpawnHandle, Supervised};
pub use client::{CallReport, ProviderClient};
use domain::ai::{AiErrorCode, PromptInput, Route};
pub use permit::{AiPermit, AiStep, CallLost};
pub use request::AiRequest;
pub use schedule::ProviderStatus;
use tokio::{sync::oneshot, task::AbortHandle};
use tracing::{Instrument, Span, info, warn};

use self::{
    permit::Gate,
    schedule::{CallSchedule, PermitId, Stage, WaitOver},
};
use crate::{Metrics, Overload, supervisor::long_lived};

/// Answered with `None` if the provider is failing and the run should fall back without a call.
#[derive(Message)]
#[rtype(result = "Result<Option<AiPermit>, Overload>")]
pub struct TakeAiPermit(pub AiRequest);

/// Answered when the run has a slot, or with the code of its fallback.
#[derive(Message)]
#[rtype(result = "()")]
struct Wait {
    id: PermitId,
    /// If true, the answer also starts a call.
    for_call: bool,
    reply: oneshot::Sender<Result<(), AiErrorCode>>,
}

/// Makes both calls. The route, and the key in it, is dropped before the answer is sent.
#[derive(Message)]
#[rtype(result = "()")]
struct Assess {
    id: PermitId,
    input: PromptInput,
    route: Route,
    span: Span,
    reply: oneshot::Sender<AiStep>,
}

#[derive(Message)]
#[rtype(result = "()")]
struct CallEnded(PermitId, CallReport);

#[derive(Message)]
#[rtype(result = "()")]
struct Release(PermitId);

pub struct Provider {
    client: ProviderClient,
    metrics: Metrics,
    schedule: CallSchedule,
    runs: HashMap<PermitId, TrackedRun>,
    timer: Option<(Instant, SpawnHandle)>,
    reported: ProviderStatus,
}

struct TrackedRun {
    /// Shows whether the permit still exists, in case a restart lost its [`Release`].
    permit: Weak<PermitId>,
    wait: Option<Wait>,
    task: Option<AbortHandle>,
}

impl Drop for TrackedRun {
    fn drop(&mut self) {
        self.task.iter().for_each(AbortHandle::abort);
    }
}

long_lived!(Provider, "provider");

impl Provider {
    pub fn new(client: ProviderClient, slots: usize, metrics: Metrics) -> Self {
        let (schedule, reported) = (CallSchedule::new(slots), ProviderStatus::default());
        Self { client, metrics, schedule, runs: HashMap::new(), timer: None, reported }
    }

    /// Lets the schedule move on, tells the runs whose wait is over, and sets the timer for the next time.
    fn advance(&mut self, ctx: &mut Context<Self>) {
        let now = Instant::now();
        for WaitOver::Granted(id) | WaitOver::Expired(id, _) in self.schedule.advance(now) {
            self.answer_wait(id, now);
        }
        self.report_status();
        if let Some(next) = self.schedule.next_advance(now)
            && self.timer.is_none_or(|(due, _)| next < due)
        {
            let timer = ctx.run_later(next - now, |this, ctx| {
                this.timer = None;
                this.advance(ctx);
            });
            if let Some((_, later)) = self.timer.replace((next, timer)) {
                ctx.cancel_future(later);
            }
        }
    }

    fn answer_wait(&mut self, id: PermitId, now: Instant) {
        let Some(waiting) = self.runs.get_mut(&id).map(|run| &mut run.wait) else { return };
        if waiting.as_ref().is_some_and(|wait| wait.for_call) {
            self.schedule.start_call(id, now);
        }
        let answer = match self.schedule.stage(id) {
            None | Some(Stage::Waiting { .. }) => return,
            Some(Stage::Expired(code)) => Err(code),
            Some(Stage::Granted | Stage::Calling { .. } | Stage::BetweenCalls) => Ok(()),
        };
        if let Some(wait) = waiting.take() {
            _ = wait.reply.send(answer);
        }
    }

    fn report_status(&mut self) {
        let status = self.schedule.status();
        match (self.reported.is_failing, status.is_failing) {
            (false, true) => warn!("the provider is failing, so runs that find no free slot fall back"),
            (true, false) => info!("the provider is no longer failing"),
            _ => {}
        }
        self.metrics.provider_status(status);
        self.reported = status;
    }
}

impl Actor for Provider {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.timer = None;
        self.runs.retain(|_, run| run.permit.strong_count() > 0);
        self.schedule.rebuild(|id| self.runs.contains_key(&id));
        for id in self.runs.keys().copied().collect::<Vec<_>>() {
            self.answer_wait(id, Instant::now());
        }
        self.advance(ctx);
    }
}

impl Supervised for Provider {}

impl Handler<TakeAiPermit> for Provider {
    type Result = Result<Option<AiPermit>, Overload>;

    fn handle(&mut self, TakeAiPermit(request): TakeAiPermit, ctx: &mut Context<Self>) -> Self::Result {
        let permit = self.schedule.admit(request, Instant::now())?.map(|id| {
            let id = Arc::new(id);
            self.runs.insert(*id, TrackedRun { permit: Arc::downgrade(&id), wait: None, task: None });
            AiPermit::new(id, ctx.address())
        });
        self.advance(ctx);
        Ok(permit)
    }
}

impl Handler<Wait> for Provider {
    type Result = ();

    fn handle(&mut self, wait: Wait, ctx: &mut Context<Self>) {
        let id = wait.id;
        if let Some(run) = self.runs.get_mut(&id) {
            run.wait = Some(wait);
            self.answer_wait(id, Instant::now());
            self.advance(ctx);
        }
    }
}

impl Handler<Assess> for Provider {
    type Result = ();

    fn handle(&mut self, Assess { id, input, route, span, reply }: Assess, ctx: &mut Context<Self>) {
        let Some(run) = self.runs.get_mut(&id) else { return };
        let (client, metrics, mut gate) =
            (self.client.clone(), self.metrics.clone(), Gate::new(id, ctx.address()));
        let calls = async move {
            let answer = client.assess_through(&input, route, &mut gate).await;
            if let Ok(step) = gate.finish(answer) {
                metrics.ai_step(&step);
                _ = reply.send(step);
            }
        };
        run.task = Some(actix::spawn(calls.instrument(span)).abort_handle());
    }
}

impl Handler<CallEnded> for Provider {
    type Result = ();

    fn handle(&mut self, CallEnded(id, report): CallEnded, ctx: &mut Context<Self>) {
        self.schedule.end_call(id, report, Instant::now());
        self.advance(ctx);
    }
}

impl Handler<Release> for Provider {
    type Result = ();

    fn handle(&mut self, Release(id): Release, ctx: &mut Context<Self>) {
        self.runs.remove(&id);
        if let Some((priority, waited)) = self.schedule.release(id, Instant::now()) {
            self.metrics.ai_wait(priority, waited);
        }
        self.advance(ctx);
    }
}

#[cfg(test)]
mod tests;
