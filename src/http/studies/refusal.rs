//! Why a study or its leads were not stored, as problem JSON.

use entities::studies::IntakeError;

use crate::http::problem::{ErrorCode, Problem, Refusal};

impl From<IntakeError> for Refusal {
    fn from(error: IntakeError) -> Self {
        let with_detail = |code: ErrorCode, detail: &str| Problem { detail: detail.into(), ..code.into() };
        match error {
            IntakeError::NotFound => ErrorCode::StudyNotFound.into(),
            IntakeError::Conflict(study) => {
                let detail = "This request_id was already used with a different body. For a new study, use a new UUID.";
                Problem { study_id: Some(study), ..with_detail(ErrorCode::IdempotencyConflict, detail) }
                    .into()
            }
            IntakeError::TooManyStudies => ErrorCode::TooManyStudies.into(),
            IntakeError::NotOpen => ErrorCode::StudyNotOpen.into(),
            IntakeError::TooManyLeads => {
                let detail = "A study takes at most 50,000 leads, so none of these was stored. Start it with those it has.";
                with_detail(ErrorCode::StudyFull, detail).into()
            }
            IntakeError::TooManyBytes => {
                let detail = "This account's studies would hold more than ACCOUNT_STUDY_BYTES, so none of these leads \
                              was stored. Start the study with those it has, or delete another.";
                with_detail(ErrorCode::StudyFull, detail).into()
            }
            IntakeError::Store(error) => error.into(),
        }
    }
}
