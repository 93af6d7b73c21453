//! Recorder writes every transition of a run. The last one always commits together with the run's event.
//!
//! It owns a queue for each of [`Start`], [`CheckLive`] and [`Finish`], and takes each to the database in batches. A
//! message that the database refuses, or that panics, fails alone.
//!
//! A restart loses nothing: the queues outlive it, and a sender that gets no answer sends its message again.

mod client;
mod writer;

use std::{sync::Arc, time::Duration};

use actix::{Actor, Context, Handler, Message, Supervised};
use domain::{
    run::{Outcome, Priority, RunIdentity},
    values::ids::{EventId, RunId},
    webhook::EventFormat,
};
use entities::{Store, StoreError, runs::ReuseTag};
use tracing::Span;
use uuid::Uuid;

pub use self::client::RecorderClient;
use self::writer::TransitionWriter;
use crate::{
    Metrics,
    batch::{BatchOptions, BatchResponse, Batcher, isolating_bad_rows, owner_key},
    capacity::RunPermit,
    fail_point::fail_point,
    outbox::OutboxHandle,
    supervisor::long_lived,
};

/// No caller waits for these queues, and a model takes seconds over each call.
const SPACING: Duration = Duration::from_millis(20);

/// What it takes to end a run. Its permit is returned when the last holder drops this, which is after the commit.
pub struct Run {
    pub identity: RunIdentity,
    pub format: EventFormat,
    pub priority: Priority,
    /// The tag is set if the run may call the provider, so that a later run can reuse its answer.
    pub reuse: Option<ReuseTag>,
    pub span: Span,
    pub _permit: Option<RunPermit>,
}

impl Run {
    /// Describes a run that this node did not admit, or does not store.
    pub fn without_permit(identity: RunIdentity, format: EventFormat, priority: Priority) -> Self {
        Self { identity, format, priority, reuse: None, span: Span::none(), _permit: None }
    }
}

/// Writes `running`.
#[derive(Message)]
#[rtype(result = "Recorded")]
pub struct Start(pub RunId);

/// Asks whether the run has neither ended nor been erased.
#[derive(Message)]
#[rtype(result = "Result<bool, StoreError>")]
pub struct CheckLive(pub RunId);

/// Writes the run's result and its event.
#[derive(Clone, Message)]
#[rtype(result = "Recorded")]
pub struct Finish {
    pub run: Arc<Run>,
    pub outcome: Arc<Outcome>,
    /// The id is the same each time the message is sent, which is how Recorder recognises its own earlier commit.
    event_id: EventId,
}

impl Finish {
    pub fn new(run: Arc<Run>, outcome: Outcome) -> Self {
        Self { run, outcome: Arc::new(outcome), event_id: EventId(Uuid::now_v7()) }
    }

    /// Returns an estimate. The ids of rules and groups, and the quotes, are the only parts of a result that can be long.
    fn stored_bytes(&self) -> usize {
        let Outcome::Completed(result) = &*self.outcome else { return 0 };
        let rules = result.breakdown.iter().map(|rule| 50 + rule.rule_id.as_str().len());
        let groups = result.groups.iter().map(|group| 20 + group.group_id.as_str().len());
        rules.chain(groups).chain(result.evidence.iter().map(|evidence| evidence.quote.len())).sum()
    }
}

pub type Recorded = Result<Transition, StoreError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Made,
    /// The run had already ended, or was erased. Nothing was written.
    Lost,
}

pub struct Recorder {
    writer: TransitionWriter,
    starts: Batcher<RunId, Recorded>,
    checks: Batcher<RunId, Result<bool, StoreError>>,
    finishes: Batcher<Finish, Recorded>,
}

long_lived!(Recorder, "recorder");

impl Recorder {
    pub fn new(store: Store, outbox: OutboxHandle, metrics: Metrics) -> Self {
        let (starts, checks, finishes) = Default::default();
        Self { writer: TransitionWriter { store, outbox, metrics }, starts, checks, finishes }
    }
}

impl Actor for Recorder {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Context<Self>) {
        let spaced = || BatchOptions { spacing: SPACING, ..Default::default() };
        let writer = self.writer.clone();
        self.starts = Batcher::answering(spaced(), async move |batch| {
            isolating_bad_rows(batch, async |runs| writer.start(runs).await).await
        });
        let writer = self.writer.clone();
        self.checks = Batcher::answering(spaced(), async move |batch| {
            isolating_bad_rows(batch, async |runs| writer.check_live(runs).await).await
        });
        let writer = self.writer.clone();
        let options = BatchOptions {
            spacing: SPACING,
            bytes: Finish::stored_bytes,
            owner: Some(|it| owner_key((it.run.identity.app_id, &it.run.identity.account_id))),
        };
        self.finishes = Batcher::answering(options, async move |batch| {
            let answers = isolating_bad_rows(batch, async |finishes| writer.finish(finishes).await).await;
            answers.into_iter().map(Result::flatten).collect()
        });
    }
}

impl Supervised for Recorder {}

impl Handler<Start> for Recorder {
    type Result = BatchResponse<RunId, Recorded>;

    fn handle(&mut self, Start(run): Start, _: &mut Context<Self>) -> Self::Result {
        self.starts.respond_later(run)
    }
}

impl Handler<CheckLive> for Recorder {
    type Result = BatchResponse<RunId, Result<bool, StoreError>>;

    fn handle(&mut self, CheckLive(run): CheckLive, _: &mut Context<Self>) -> Self::Result {
        self.checks.respond_later(run)
    }
}

impl Handler<Finish> for Recorder {
    type Result = BatchResponse<Finish, Recorded>;

    fn handle(&mut self, message: Finish, _: &mut Context<Self>) -> Self::Result {
        fail_point("recorder.finish");
        self.finishes.respond_later(message)
    }
}

#[cfg(test)]
mod tests;
