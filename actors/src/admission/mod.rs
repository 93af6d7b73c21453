//! Admission turns a request into a run: it takes the run's permits, commits it, and schedules it.
//!
//! Commit and scheduling both happen here, so a client that hangs up cannot come between them. It takes one message,
//! [`Admit`], and owns four queues, each of which goes to the database in batches:
//!
//! 1. Requests that allow reuse, to look for an earlier AI answer.
//! 2. Inserts. A new run is scheduled and answered from here.
//! 3. Requests that were not inserted, to learn whether they are replays.
//! 4. Inserts that got no answer, to learn what became of them. They are never repeated.
//!
//! A restart loses only the message that caused it, whose caller gets a 503. The queues outlive it.

mod candidate;
mod reuse;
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

use self::{reuse::Arrival, writer::FollowUpQueues};
use crate::{
    AdmitError, Caller, MemoryPermit,
    batch::{BatchOptions, BatchResponse, Batcher, Queued, owner_key},
    fail_point::fail_point,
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
    /// The thread on which the run will be scored. The one that parsed a request reads and frees it most cheaply.
    pub thread: ArbiterHandle,
    /// The HTTP request's span, which becomes the parent of the run's.
    pub span: Span,
    pub queued_at: Instant,
    /// The time at which the caller will be told that storage is unavailable. After that, no insert of this request may
    /// start.
    pub deadline: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admitted {
    New(RunSummary),
    /// The same request was admitted before. This is that run, as it is now.
    Replay(RunSummary),
}

/// An item whose caller waits for the answer to its [`Admit`].
type Waiting<T> = Queued<T, Result<Admitted, AdmitError>>;

pub struct Admission {
    writer: AdmissionWriter,
    reuse_lookups: Batcher<Arrival, Result<Admitted, AdmitError>>,
    inserts: Batcher<Arrival, Result<Admitted, AdmitError>>,
}

long_lived!(Admission, "admission");

impl Admission {
    pub fn new(writer: AdmissionWriter) -> Self {
        Self { writer, reuse_lookups: Batcher::default(), inserts: Batcher::default() }
    }
}

impl Actor for Admission {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Context<Self>) {
        let [looking_up, resolving, inserting] = std::array::from_fn(|_| self.writer.clone());
        let follow_ups = FollowUpQueues {
            not_inserted: Batcher::start(Default::default(), async move |batch| {
                looking_up.look_up(batch).await
            }),
            in_doubt: Batcher::start(Default::default(), async move |batch| resolving.resolve(batch).await),
        };
        let by_size = BatchOptions {
            bytes: |it: &Arrival| it.message.canonical.json.len(),
            owner: Some(|it| owner_key((it.message.caller.app_id, &it.message.request.account_id))),
            ..Default::default()
        };
        self.inserts = Batcher::start(by_size, async move |batch| inserting.admit(batch, &follow_ups).await);

        let (store, inserts) = (self.writer.store.clone(), self.inserts.clone());
        self.reuse_lookups = Batcher::start(Default::default(), async move |batch| {
            reuse::look_up(&store, batch, &inserts).await
        });
    }
}

impl Supervised for Admission {}

impl Handler<Admit> for Admission {
    type Result = BatchResponse<Arrival, Result<Admitted, AdmitError>>;

    fn handle(&mut self, message: Admit, _: &mut Context<Self>) -> Self::Result {
        let arrival = Arrival::new(message);
        fail_point("admission.admit");
        if arrival.query().is_some() { &self.reuse_lookups } else { &self.inserts }.respond_later(arrival)
    }
}

#[cfg(test)]
mod tests;
