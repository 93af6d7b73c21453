//! Recorder: the only writer of a run's transitions. The last one always commits together with its event.

mod client;

use std::{collections::HashSet, sync::Arc, time::Duration};

use actix::{Actor, Context, Handler, Message, Supervised};
pub use client::RecorderClient;
use domain::{
    run::{Outcome, RunIdentity},
    values::ids::{EventId, RunId},
    webhook::{EventFormat, event_body},
};
use entities::{
    Store, StoreError,
    runs::{self, FinishedRun},
};
use tracing::{info, warn};
use uuid::Uuid;

use crate::{
    Metrics,
    batcher::{BatchResponse, Batcher, isolating_bad_rows},
    outbox::OutboxHandle,
    supervisor::long_lived,
    tickets::Ticket,
};

const FINISH_PACE: Duration = Duration::from_millis(20);

/// What it takes to end a run. Its ticket goes back when the last holder lets go, which is after the commit.
pub struct Run {
    pub identity: RunIdentity,
    pub format: EventFormat,
    pub priority: domain::run::Priority,
    pub _ticket: Option<Ticket>,
}

/// Writes `running`.
#[derive(Message)]
#[rtype(result = "Recorded")]
pub struct Start(pub RunId);

#[derive(Clone, Message)]
#[rtype(result = "Recorded")]
pub struct Finish {
    pub run: Arc<Run>,
    pub outcome: Arc<Outcome>,
}

pub type Recorded = Result<Transition, StoreError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Made,
    /// The run had already ended, or was erased. Nothing was written.
    Lost,
}

impl Transition {
    fn made_if(changed: bool) -> Self {
        if changed { Self::Made } else { Self::Lost }
    }
}

pub struct Recorder {
    writer: TransitionWriter,
    starts: Batcher<RunId, Recorded>,
    finishes: Batcher<Finish, Recorded>,
}

long_lived!(Recorder, "recorder");

impl Recorder {
    pub fn new(store: Store, outbox: OutboxHandle, metrics: Metrics) -> Self {
        Self {
            writer: TransitionWriter { store, outbox, metrics },
            starts: Batcher::default(),
            finishes: Batcher::default(),
        }
    }
}

impl Actor for Recorder {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let writer = self.writer.clone();
        self.starts = Batcher::start(ctx, async move |batch: Vec<_>| {
            isolating_bad_rows(&batch, async |runs| writer.start(runs).await).await
        });
        let writer = self.writer.clone();
        self.finishes = Batcher::paced(ctx, FINISH_PACE, async move |batch: Vec<_>| {
            isolating_bad_rows(&batch, async |finishes| writer.finish(finishes).await).await
        });
    }
}

impl Supervised for Recorder {}

impl Handler<Start> for Recorder {
    type Result = BatchResponse<Recorded>;

    fn handle(&mut self, Start(run): Start, _: &mut Context<Self>) -> Self::Result {
        self.starts.push(run)
    }
}

impl Handler<Finish> for Recorder {
    type Result = BatchResponse<Recorded>;

    fn handle(&mut self, message: Finish, _: &mut Context<Self>) -> Self::Result {
        self.finishes.push(message)
    }
}

#[derive(Clone)]
struct TransitionWriter {
    store: Store,
    outbox: OutboxHandle,
    metrics: Metrics,
}

impl TransitionWriter {
    async fn start(&self, batch: &[RunId]) -> Result<Vec<Transition>, StoreError> {
        let live = runs::mark_running(&self.store, batch).await?;
        Ok(batch.iter().map(|run| Transition::made_if(live.contains(run))).collect())
    }

    async fn finish(&self, batch: &[Finish]) -> Result<Vec<Transition>, StoreError> {
        let mut batch_rows: Vec<_> = batch.iter().map(|finish| self.finished(finish)).collect();
        let places: Vec<_> =
            batch_rows.iter_mut().map(|finished| self.outbox.book(finished, self.store.now())).collect();
        let mut ended = self
            .commit(&batch_rows)
            .await
            .inspect_err(|error| warn!(%error, runs = batch.len(), "cannot record"))?;
        let transition = |(finished, place): (FinishedRun, _)| {
            let made = ended.remove(&finished.run_id);
            if made {
                self.announce(&finished);
                self.outbox.hand_over(finished, place);
            }
            Transition::made_if(made)
        };
        Ok(batch_rows.into_iter().zip(places).map(transition).collect())
    }

    /// A connection that broke may have committed. Trying again at once keeps the leases that went with it.
    async fn commit(&self, batch_rows: &[FinishedRun<'_>]) -> Result<HashSet<RunId>, StoreError> {
        match runs::finish(&self.store, batch_rows).await {
            Err(StoreError::Unavailable(_)) => {
                runs::finish(&self.store, batch_rows).await?;
                runs::ended_by(&self.store, batch_rows).await
            }
            result => result,
        }
    }

    fn finished<'a>(&self, Finish { run, outcome }: &'a Finish) -> FinishedRun<'a> {
        let _ = run.priority;
        let (event_id, at) = (EventId(Uuid::now_v7()), self.store.now().max(run.identity.created_at));
        FinishedRun {
            run_id: run.identity.run_id,
            app_id: run.identity.app_id,
            outcome,
            at,
            event_id,
            protocol: run.format.protocol,
            event_body: event_body(run.format, event_id, &run.identity, outcome, at),
            lease: None,
        }
    }

    fn announce(&self, &FinishedRun { run_id, app_id, outcome, .. }: &FinishedRun) {
        self.metrics.run_ended(outcome);
        match outcome {
            Outcome::Completed(result) => match result.ai_error_code {
                None => info!(%run_id, %app_id, mode = %result.scoring_mode, "run completed"),
                Some(code) => {
                    warn!(%run_id, %app_id, mode = %result.scoring_mode, ai_error_code = %code, "run completed")
                }
            },
            Outcome::Failed(error_code) => warn!(%run_id, %app_id, %error_code, "run failed"),
        }
    }
}

#[cfg(test)]
mod tests;
