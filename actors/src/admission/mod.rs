//! Admission: idempotency and capacity, then commit, then schedule.
//!
//! Commit and scheduling both happen here, so a client that hangs up cannot come between them. A commit whose answer
//! was lost may have happened: if the second try finds our own run id, the run is ours to schedule. If there is no
//! answer then either, its permit is dropped and Recovery ends it.

mod candidate;
mod writer;

use std::time::Instant;

use actix::{Actor, ArbiterHandle, Context, Handler, Message, Supervised};
use domain::{
    ai::VKey,
    request::{Canonical, ScoringRequest},
    run::{Priority, RunSummary},
};
use tracing::Span;
pub use writer::AdmissionWriter;

use crate::{
    AdmitError, Caller, MemoryPermit,
    batcher::{BatchResponse, Batcher},
    supervisor::long_lived,
};

#[derive(Message)]
#[rtype(result = "Result<Admitted, AdmitError>")]
pub struct Admit {
    pub caller: Caller,
    pub request: ScoringRequest,
    pub canonical: Canonical,
    pub vkey: Option<VKey>,
    pub priority: Priority,
    pub memory: MemoryPermit,
    /// Where the run will be scored. The thread that parsed a request reads and frees it most cheaply.
    pub thread: ArbiterHandle,
    /// The HTTP request's span, which becomes the parent of the run's.
    pub span: Span,
    pub queued_at: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admitted {
    New(RunSummary),
    /// The same request was admitted before. This is that run, as it is now.
    Replay(RunSummary),
}

pub struct Admission {
    writer: AdmissionWriter,
    commits: Batcher<Admit, Result<Admitted, AdmitError>>,
}

long_lived!(Admission, "admission");

impl Admission {
    pub fn new(writer: AdmissionWriter) -> Self {
        Self { writer, commits: Batcher::default() }
    }
}

impl Actor for Admission {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let writer = self.writer.clone();
        self.commits = Batcher::start(ctx, async move |batch| writer.admit(batch).await);
    }
}

impl Supervised for Admission {}

impl Handler<Admit> for Admission {
    type Result = BatchResponse<Result<Admitted, AdmitError>>;

    fn handle(&mut self, message: Admit, _: &mut Context<Self>) -> Self::Result {
        self.commits.push(message)
    }
}

#[cfg(test)]
mod tests;
