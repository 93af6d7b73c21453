//! Runs. Every transition is guarded by the state it leaves, and tells the caller which rows it changed.

mod admit;
mod read;
mod transitions;

pub use admit::{Existing, IdempotencyKey, NewRun, find_existing, insert};
use domain::{
    run::{RunIdentity, RunStatus},
    values::ids::{AppId, RequestId, RunId},
};
pub use read::{LiveRun, find, list, live_ids, still_live};
pub use transitions::{FinishedRun, ended_by, finish, mark_running};

use crate::{
    StoreError,
    models::{decode, run::Model},
};

impl Model {
    fn identity(&self) -> Result<RunIdentity, StoreError> {
        Ok(RunIdentity {
            run_id: RunId(self.id),
            app_id: AppId(self.app_id),
            account_id: decode(&self.account_id, "runs.account_id")?,
            request_id: RequestId(self.request_id),
            subject_ref: decode(&self.subject_ref, "runs.subject_ref")?,
            scoring_config_version: decode(&self.scoring_config_version, "runs.scoring_config_version")?,
            created_at: self.created_at.into(),
        })
    }

    fn status(&self) -> Result<RunStatus, StoreError> {
        decode(&self.status, "runs.status")
    }
}
