//! What the routes of studies ask of the node.

use std::time::Duration;

use config::StudyLimits;
use domain::values::ids::{AppId, StudyId};
use entities::{StoreError, deletion::Rebuild, studies};
use tokio::time::Instant;

use super::Node;
use crate::{Turn, retention::Scrub, studies::Claim};

/// A deletion starts no commit later than this. The Studies actor deletes the leads that are left.
const WORK_TIME: Duration = Duration::from_secs(1);

impl Node {
    pub fn study_limits(&self) -> StudyLimits {
        self.study_limits
    }

    /// Saves a study that has just been started the wait for the timer.
    pub fn claim_study(&self) {
        self.studies.do_send(Claim);
    }

    /// Returns false if the app has no such study. A SQLite file is scrubbed soon afterwards.
    pub async fn delete_study(&self, app: AppId, study: StudyId, turn: Turn) -> Result<bool, StoreError> {
        let (store, retention) = (self.store.clone(), self.retention.clone());
        let job = turn.run(async move |turn: &Turn| {
            let started = Instant::now();
            let existed =
                studies::delete(&store, app, study, || started.elapsed() < WORK_TIME && !turn.is_wanted())
                    .await;
            retention.do_send(Scrub(Rebuild::IfQuick));
            existed
        });
        job.await.unwrap_or(Err(StoreError::Panicked))
    }
}
