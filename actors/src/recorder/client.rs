//! The sender's side of Recorder. It repeats a message until there is an answer, which is how a result outlasts a
//! database outage.

use std::sync::Arc;

use actix::{Actor, Addr, Handler, MailboxError, Recipient, dev::ToEnvelope};
use domain::{
    run::{FailureCode, Outcome},
    values::ids::RunId,
};
use entities::StoreError;
use futures_util::FutureExt;
use tracing::error;

use super::{CheckLive, Finish, Recorded, Run, Start};
use crate::batch::until_stored;

/// Where a run's transitions go. They are recipients, so that a dry run can score without storing.
#[derive(Clone)]
pub struct RecorderClient {
    starts: Recipient<Start>,
    checks: Recipient<CheckLive>,
    finishes: Recipient<Finish>,
}

impl RecorderClient {
    pub fn new<A>(recorder: Addr<A>) -> Self
    where
        A: Actor + Handler<Start> + Handler<CheckLive> + Handler<Finish>,
        A::Context: ToEnvelope<A, Start> + ToEnvelope<A, CheckLive> + ToEnvelope<A, Finish>,
    {
        Self {
            starts: recorder.clone().recipient(),
            checks: recorder.clone().recipient(),
            finishes: recorder.recipient(),
        }
    }

    pub async fn start(&self, run: RunId) -> Recorded {
        until_stored(|| self.starts.send(Start(run)).map(retry_if_unanswered)).await
    }

    pub async fn is_live(&self, run: RunId) -> Result<bool, StoreError> {
        until_stored(|| self.checks.send(CheckLive(run)).map(retry_if_unanswered)).await
    }

    /// If the outcome cannot be stored, the run fails instead. If that cannot be stored either, the run's permit is
    /// returned, and Recovery takes over.
    pub async fn finish(self, run: Arc<Run>, outcome: Outcome) {
        let code = match self.store(Finish::new(run.clone(), outcome)).await {
            Ok(_) => return,
            Err(StoreError::Panicked) => FailureCode::InternalError,
            Err(_) => FailureCode::StorageError,
        };
        _ = self.store(Finish::new(run, Outcome::Failed(code))).await;
    }

    async fn store(&self, finish: Finish) -> Recorded {
        let run_id = finish.run.identity.run_id;
        let recorded = until_stored(|| self.finishes.send(finish.clone()).map(retry_if_unanswered)).await;
        recorded.inspect_err(|error| error!(%run_id, %error, "the run's outcome was refused"))
    }
}

fn retry_if_unanswered<T>(answer: Result<Result<T, StoreError>, MailboxError>) -> Result<T, StoreError> {
    answer.unwrap_or(Err(StoreError::TimedOut))
}
