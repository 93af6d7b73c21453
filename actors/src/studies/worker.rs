//! One attempt at a study, from its lease to its last commit.

use std::{io, time::Duration};

use actix::Recipient;
use config::StudyLimits;
use domain::study::StudyFailureCode;
use entities::{
    Store, StoreError,
    deletion::Rebuild,
    studies::{self, Job, LeadPages, Lease, RunPages, StoredRun},
};
use tokio::{
    io::{AsyncWriteExt, BufWriter},
    process::ChildStdin,
    select,
    time::{Instant, sleep, timeout},
};
use tracing::{Instrument, error, info, info_span, warn};

use super::{StudyProgram, input::Record};
use crate::{Metrics, Party, Resource, Turns, retention::Scrub};

/// A study that has been interrupted this often may be what kills its workers.
const MAX_ATTEMPTS: u32 = 3;
/// A child is killed within this long of its study's deletion, or of an erasure that it must not outlive.
const LEASE_CHECK: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
const PIPE_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Worker {
    pub store: Store,
    pub program: StudyProgram,
    pub limits: StudyLimits,
    pub turns: Turns,
    pub retention: Recipient<Scrub>,
    pub metrics: Metrics,
}

/// Why an attempt gave no findings.
#[derive(Debug)]
pub(super) enum Stop {
    /// The study was deleted, has lost a lead, or is another node's now.
    LeaseLost,
    /// Another attempt may succeed.
    Interrupted,
    Failed(StudyFailureCode),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        warn!(%error, "cannot run a study's process");
        Self::Interrupted
    }
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Self {
        error!(%error, "cannot read a study");
        Self::Failed(StudyFailureCode::InternalError)
    }
}

impl Worker {
    /// Returns false if the attempt was interrupted. Nothing is written then, and a later claim finds the study.
    pub(super) async fn run(self, lease: Lease) -> bool {
        let attempt = async {
            let started = Instant::now();
            let findings = select! {
                findings = timeout(self.limits.timeout, self.study(lease)) => {
                    findings.unwrap_or(Err(Stop::Failed(StudyFailureCode::TimedOut)))
                }
                () = self.until_lost(lease) => Err(Stop::LeaseLost),
            };
            match findings {
                Ok(findings) => self.finish(lease, Ok(&findings), started).await,
                Err(Stop::Failed(code)) => self.finish(lease, Err(code), started).await,
                Err(Stop::LeaseLost) => {
                    info!("study stopped");
                    true
                }
                Err(Stop::Interrupted) => false,
            }
        };
        attempt.instrument(info_span!("study", study_id = %lease.study)).await
    }

    async fn until_lost(&self, lease: Lease) {
        loop {
            sleep(LEASE_CHECK).await;
            if lease.is_held(&self.store).await == Ok(false) {
                return;
            }
        }
    }

    async fn study(&self, lease: Lease) -> Result<String, Stop> {
        let job = patiently(async || lease.job(&self.store).await).await?.ok_or(Stop::LeaseLost)?;
        if job.attempt > MAX_ATTEMPTS {
            return Err(Stop::Failed(StudyFailureCode::WorkerInterrupted));
        }
        info!(app_id = %job.app, account_id = job.account.as_str(), attempt = job.attempt, "study running");
        let (child, pipe) = self.program.spawn()?;
        let mut pipe = BufWriter::with_capacity(PIPE_BYTES, pipe);
        select! {
            findings = child.findings() => findings,
            // A pipe breaks because the child has ended, and then its exit says why.
            Err(FeedError::Store(error)) = self.feed(lease, &job, &mut pipe) => Err(error.into()),
        }
    }

    async fn feed(&self, lease: Lease, job: &Job, pipe: &mut BufWriter<ChildStdin>) -> Result<(), FeedError> {
        let &Job { judge_after_hours, started_at, .. } = job;
        let study = Record::Study { judge_after_hours, started_at, max_memory: self.limits.memory };
        study.write(job.scoring_config.as_deref().unwrap_or_default(), pipe).await?;
        let mut leads = LeadPages::of(lease.study);
        while let Some(page) = self.page(job, async || leads.next(&self.store).await).await? {
            for lead in page {
                Record::Lead.write(&lead.json, pipe).await?;
                if !lead.has_snapshot {
                    self.feed_runs(job, RunPages::of(job, lead.subject_ref), pipe).await?;
                }
            }
        }
        Record::End.write("", pipe).await?;
        Ok(pipe.flush().await?)
    }

    async fn feed_runs(
        &self,
        job: &Job,
        mut runs: RunPages,
        pipe: &mut BufWriter<ChildStdin>,
    ) -> Result<(), FeedError> {
        while let Some(page) = self.page(job, async || runs.next(&self.store).await).await? {
            for StoredRun { snapshot, created_at, ai_score, tokens } in page {
                Record::Run { created_at, ai_score, tokens }.write(&snapshot, pipe).await?;
            }
        }
        Ok(())
    }

    /// Reads a page in the account's turn, and returns `None` if it is empty.
    async fn page<T>(
        &self,
        job: &Job,
        mut read: impl AsyncFnMut() -> Result<Vec<T>, StoreError>,
    ) -> Result<Option<Vec<T>>, StoreError> {
        let page = patiently(async || {
            let _turn = self.turns.take(Resource::Reads, Party::account(job.app, &job.account)).await;
            read().await
        });
        Ok(Some(page.await?).filter(|rows| !rows.is_empty()))
    }

    /// Returns false if the study is left running.
    async fn finish(&self, lease: Lease, outcome: Result<&str, StudyFailureCode>, started: Instant) -> bool {
        let (stored, took) =
            (patiently(async || lease.finish(&self.store, outcome).await).await, started.elapsed());
        self.retention.do_send(Scrub(Rebuild::IfQuick));
        match (&stored, outcome) {
            (Ok(true), Ok(_)) => info!(?took, "study completed"),
            (Ok(true), Err(error_code)) => warn!(%error_code, ?took, "study failed"),
            (Ok(false), _) => info!("study stopped"),
            (Err(error), _) => error!(%error, "cannot end a study"),
        }
        if stored == Ok(true) {
            self.metrics.study_ended(outcome.err());
        }
        stored.is_ok()
    }

    pub(super) async fn tidy(&self) -> Result<(), StoreError> {
        if studies::tidy(&self.store).await? {
            self.retention.do_send(Scrub(Rebuild::IfQuick));
        }
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
enum FeedError {
    #[error(transparent)]
    Pipe(#[from] io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Repeats a step for as long as the database is away.
async fn patiently<T>(mut step: impl AsyncFnMut() -> Result<T, StoreError>) -> Result<T, StoreError> {
    loop {
        match step().await {
            Err(error) if error.is_transient() => sleep(RETRY_PAUSE).await,
            result => return result,
        }
    }
}
