//! A study's life, as the API shows it. What a study computes is in the `analysis` crate.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use crate::values::{
    ids::{AccountId, AppId, RequestId, StudyId},
    time::Timestamp,
};

/// A study takes leads while it is `open`, and waits for its turn while it is `pending`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StudyStatus {
    Open,
    Pending,
    Running,
    Completed,
    Failed,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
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
pub enum StudyFailureCode {
    NeverStarted,
    WorkerInterrupted,
    OutOfMemory,
    TimedOut,
    InternalError,
}

/// Why a study failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StudyError {
    pub error_code: StudyFailureCode,
    /// Whether a new study of the same leads may succeed.
    pub retryable: bool,
}

impl From<StudyFailureCode> for StudyError {
    fn from(error_code: StudyFailureCode) -> Self {
        use StudyFailureCode::{InternalError, OutOfMemory};
        Self { error_code, retryable: !matches!(error_code, OutOfMemory | InternalError) }
    }
}

/// All of a study but its result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StudySummary {
    pub study_id: StudyId,
    pub app_id: AppId,
    pub account_id: AccountId,
    pub request_id: RequestId,
    pub status: StudyStatus,
    pub judge_after_hours: u16,
    /// How many different leads were uploaded.
    pub lead_count: u32,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    /// Null unless the study failed.
    pub error: Option<StudyError>,
}
