//! The API's errors, as RFC 9457 problem JSON.

mod code;
mod log;
pub mod pace;
mod refusal;

pub use code::ErrorCode;
use domain::{
    request::FieldError,
    values::ids::{RunId, StudyId},
};
pub use refusal::Refusal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// Always `about:blank`: `error_code` tells the problems apart.
    pub r#type: String,
    pub title: String,
    pub status: u16,
    pub detail: String,
    pub error_code: ErrorCode,
    /// On `idempotency_conflict` and `scheduling_failed`: the run that holds this `request_id`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    /// On a study's `idempotency_conflict`: the study that holds this `request_id`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub study_id: Option<StudyId>,
    /// On `validation_failed`: what to mend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<FieldError>,
}

impl From<ErrorCode> for Problem {
    fn from(error_code: ErrorCode) -> Self {
        let (status, title) = error_code.status();
        Self {
            r#type: "about:blank".into(),
            title: title.into(),
            status,
            detail: error_code.detail().into(),
            error_code,
            run_id: None,
            study_id: None,
            errors: Vec::new(),
        }
    }
}

impl Problem {
    pub fn invalid(errors: Vec<FieldError>) -> Self {
        Self { errors, ..ErrorCode::ValidationFailed.into() }
    }

    pub fn about_run(error_code: ErrorCode, run_id: RunId) -> Self {
        Self { run_id: Some(run_id), ..error_code.into() }
    }
}
