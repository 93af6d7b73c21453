//! A run: who it belongs to, how it ends, and how the API shows it.

pub mod blend;
pub mod change;
pub mod result;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use crate::{
    request::ScoringRequest,
    run::result::RunResult,
    values::{
        ids::{AccountId, AppId, ConfigVersion, RequestId, RunId, SubjectRef},
        time::Timestamp,
    },
};

/// What is fixed about a run from its admission on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunIdentity {
    pub run_id: RunId,
    pub app_id: AppId,
    pub account_id: AccountId,
    pub request_id: RequestId,
    pub subject_ref: SubjectRef,
    pub scoring_config_version: ConfigVersion,
    pub created_at: Timestamp,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunStatus {
    Pending,
    Running,
    Completed,
    Failed,
}

/// Bulk runs yield to normal ones for AI calls and for delivery.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Priority {
    #[default]
    Normal,
    Bulk,
}

/// How a run ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Completed(RunResult),
    Failed(FailureCode),
}

impl Outcome {
    pub fn status(&self) -> RunStatus {
        match self {
            Self::Completed(_) => RunStatus::Completed,
            Self::Failed(_) => RunStatus::Failed,
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailureCode {
    WorkerInterrupted,
    SchedulingFailed,
    StorageError,
    InternalError,
}

impl FailureCode {
    /// Whether the same request under a new UUID may succeed.
    pub fn retryable(self) -> bool {
        self != Self::InternalError
    }
}

/// Why a run failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunError {
    pub error_code: FailureCode,
    /// Whether the same request under a new UUID may succeed.
    pub retryable: bool,
}

impl From<FailureCode> for RunError {
    fn from(error_code: FailureCode) -> Self {
        Self { error_code, retryable: error_code.retryable() }
    }
}

/// The answer to a POST.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    pub run_id: RunId,
    pub app_id: AppId,
    pub account_id: AccountId,
    pub request_id: RequestId,
    pub subject_ref: SubjectRef,
    pub status: RunStatus,
    pub created_at: Timestamp,
}

impl RunIdentity {
    pub fn of(request: &ScoringRequest, run_id: RunId, app_id: AppId, created_at: Timestamp) -> Self {
        Self {
            run_id,
            app_id,
            account_id: request.account_id.clone(),
            request_id: request.request_id,
            subject_ref: request.subject_ref.clone(),
            scoring_config_version: request.scoring_config.version.clone(),
            created_at,
        }
    }

    pub fn summary(&self, status: RunStatus) -> RunSummary {
        RunSummary {
            run_id: self.run_id,
            app_id: self.app_id,
            account_id: self.account_id.clone(),
            request_id: self.request_id,
            subject_ref: self.subject_ref.clone(),
            status,
            created_at: self.created_at,
        }
    }
}

/// A whole run. Once it has finished, it never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunDetail {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub scoring_config_version: ConfigVersion,
    /// The AI profile that was active at admission.
    pub ai_profile_version: Option<i32>,
    pub finished_at: Option<Timestamp>,
    /// Null unless the run is completed.
    pub result: Option<RunResult>,
    /// Null unless the run failed.
    pub error: Option<RunError>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListedRun {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub finished_at: Option<Timestamp>,
}

/// One page of an app's runs, oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunPage {
    pub runs: Vec<ListedRun>,
    /// The `cursor` of the next page, or null on the last.
    pub next_cursor: Option<String>,
}
