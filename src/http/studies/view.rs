//! A stored study as its caller sees it. Each request chooses its own language.

use analysis::study::{Findings, StudyResult};
use domain::study::StudySummary;
use entities::studies::StoredStudy;
use schemars::JsonSchema;
use serde::Serialize;
use tracing::error;
use wording::Language;

use crate::http::problem::{ErrorCode, Refusal};

/// A study as it is now.
#[derive(Serialize, JsonSchema)]
pub struct Study {
    #[serde(flatten)]
    pub summary: StudySummary,
    /// Null unless the study is completed.
    pub result: Option<StudyResult>,
}

impl Study {
    pub(super) fn of(study: StoredStudy, language: Language) -> Result<Self, Refusal> {
        Ok(Self {
            result: findings(&study)?.map(|findings| findings.result(language)),
            summary: study.summary,
        })
    }
}

pub(super) fn report(study: &StoredStudy, language: Language) -> Result<String, Refusal> {
    Ok(findings(study)?.ok_or(ErrorCode::StudyNotCompleted)?.html(language))
}

fn findings(study: &StoredStudy) -> Result<Option<Findings>, Refusal> {
    study.findings.as_deref().map(serde_json::from_str).transpose().map_err(|_| {
        error!(study_id = %study.summary.study_id, "the stored findings cannot be read");
        ErrorCode::InternalError.into()
    })
}
