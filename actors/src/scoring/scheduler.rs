//! Starts each run's Scoring actor on the given thread, and makes sure that the run ends whatever happens there.

use std::{panic::AssertUnwindSafe, sync::Arc};

use actix::{ArbiterHandle, Context};
use domain::run::{FailureCode, Outcome};
use futures_util::FutureExt;
use tracing::{Instrument, error};

use super::{Job, Scoring};
use crate::{
    Turns,
    provider::ProviderHandle,
    recorder::{RecorderClient, Run},
};

#[derive(Clone)]
pub struct Scheduler {
    pub provider: ProviderHandle,
    pub recorder: RecorderClient,
    pub turns: Turns,
}

/// The run's thread is gone. The run is being ended as `scheduling_failed`.
#[derive(Debug)]
pub struct NotScheduled;

impl Scheduler {
    pub fn schedule(&self, thread: &ArbiterHandle, run: Arc<Run>, job: Job) -> Result<(), NotScheduled> {
        let span = job.span.clone();
        let scoring = Scoring { run: run.clone(), job: Some(job), scheduler: self.clone() };
        let start = move || drop(actix::spawn(scoring.run_catching_panics().instrument(span)));
        if thread.spawn_fn(start) {
            return Ok(());
        }
        actix::spawn(self.recorder.clone().finish(run, Outcome::Failed(FailureCode::SchedulingFailed)));
        Err(NotScheduled)
    }
}

impl Scoring {
    async fn run_catching_panics(self) {
        let (run, recorder) = (self.run.clone(), self.scheduler.recorder.clone());
        if AssertUnwindSafe(Context::new().into_future(self)).catch_unwind().await.is_err() {
            error!(run_id = %run.identity.run_id, "scoring panicked");
            recorder.finish(run, Outcome::Failed(FailureCode::InternalError)).await;
        }
    }
}
