//! Provider makes the AI calls, and keeps the clock of the schedule that says which run may call when.
//!
//! It takes one message for each run, [`Assess`], and starts a task that makes that run's calls. The schedule lives
//! outside the actor, in [`AiPermits`], as the other permits do. So Admission takes a run's place without waiting for
//! this thread, which is busy with TLS.
//!
//! A restart keeps the calls in flight and the waiting runs, and loses only the message that was being handled. The run
//! that sent it ends as `internal_error`, and so does a run whose task panics.

mod calls;
mod client;
mod permit;
mod request;
mod schedule;

use actix::{Actor, Addr, AsyncContext, Context, Handler, Message, Supervised, WrapFuture};
pub use calls::{AiJob, AiStep, CallLog, Interrupted};
pub use client::{CallReport, ProviderClient};
pub use permit::{AiPermit, AiPermits};
pub use request::AiRequest;
pub use schedule::ProviderStatus;
use tokio::sync::oneshot;
use tracing::{Instrument, Span};

use crate::{Metrics, fail_point::fail_point, supervisor::long_lived};

/// Makes both calls. They stop if the sender drops its end of `reply`.
#[derive(Message)]
#[rtype(result = "()")]
struct Assess {
    job: AiJob,
    span: Span,
    reply: oneshot::Sender<Result<AiStep, Interrupted>>,
}

pub struct Provider {
    client: ProviderClient,
    permits: AiPermits,
    metrics: Metrics,
}

/// What the other actors have of Provider.
#[derive(Clone)]
pub struct ProviderHandle {
    actor: Addr<Provider>,
    pub permits: AiPermits,
}

long_lived!(Provider, "provider");

impl Provider {
    pub fn new(client: ProviderClient, slots: usize, metrics: Metrics) -> Self {
        Self { client, permits: AiPermits::new(slots, metrics.clone()), metrics }
    }

    pub fn start_with(self, start: impl FnOnce(Self) -> Addr<Self>) -> ProviderHandle {
        ProviderHandle { permits: self.permits.clone(), actor: start(self) }
    }
}

impl ProviderHandle {
    /// Makes the run's calls inside the current span. Its key and its permit are dropped before this returns.
    pub async fn assess(&self, job: AiJob) -> Result<AiStep, Interrupted> {
        let (reply, step) = oneshot::channel();
        self.actor.do_send(Assess { job, span: Span::current(), reply });
        step.await.unwrap_or(Err(Interrupted::Panicked))
    }
}

impl Actor for Provider {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        ctx.spawn(self.permits.clone().keep_time().into_actor(self));
    }
}

impl Supervised for Provider {}

impl Handler<Assess> for Provider {
    type Result = ();

    fn handle(&mut self, Assess { job, span, mut reply }: Assess, _: &mut Context<Self>) {
        let (client, metrics) = (self.client.clone(), self.metrics.clone());
        fail_point("provider.assess");
        let calls = async move {
            let step = tokio::select! {
                step = job.run(client) => step,
                () = reply.closed() => return,
            };
            _ = reply.send(step.inspect(|step| metrics.ai_calls(&step.log)));
        };
        actix::spawn(calls.instrument(span));
    }
}

#[cfg(test)]
mod tests;
