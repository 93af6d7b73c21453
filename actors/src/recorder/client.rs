//! The sender's side of Recorder: asking until there is an answer. That is how a result outlasts a database outage
//! and a restart of Recorder.

use std::sync::Arc;

use actix::{Actor, Addr, Handler, Recipient, dev::ToEnvelope};
use domain::{
    run::{FailureCode, Outcome},
    values::ids::RunId,
};
use tracing::error;

use super::{Finish, Recorded, Run, Start};
use crate::batcher::until_stored;

/// Where a run's transitions go. They are recipients, so that a dry run can score without storing.
#[derive(Clone)]
pub struct RecorderClient {
    starts: Recipient<Start>,
    finishes: Recipient<Finish>,
}

impl RecorderClient {
    pub fn new<A>(keeper: Addr<A>) -> Self
    where
        A: Actor + Handler<Start> + Handler<Finish>,
        A::Context: ToEnvelope<A, Start> + ToEnvelope<A, Finish>,
    {
        Self { starts: keeper.clone().recipient(), finishes: keeper.recipient() }
    }

    pub async fn start(&self, run: RunId) -> Recorded {
        until_stored(|| self.starts.send(Start(run))).await
    }

    /// A result that the database refuses is replaced by `storage_error`. If that is refused too, the run's ticket
    /// goes back, and Recovery takes over.
    pub async fn finish(self, run: Arc<Run>, outcome: Outcome) {
        for outcome in [outcome, Outcome::Failed(FailureCode::StorageError)] {
            let finish = Finish { run: run.clone(), outcome: Arc::new(outcome) };
            match until_stored(|| self.finishes.send(finish.clone())).await {
                Ok(_) => return,
                Err(error) => error!(run_id = %run.identity.run_id, %error, "the run's outcome was refused"),
            }
        }
    }
}
