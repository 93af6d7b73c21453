//! A run as its three tables show it together: `runs`, and then either `live_runs` or `results`.

use chrono::{DateTime, Utc};
use domain::{
    run::{FailureCode, RunDetail, RunIdentity, RunStatus},
    values::ids::{AppId, RequestId, RunId},
};
use sea_orm::{EntityTrait, FromQueryResult, JoinType, QuerySelect, RelationTrait, Select};
use uuid::Uuid;

use crate::{
    StoreError,
    models::{
        decode, live_run,
        result::{self, FinalStatus},
        run::{Column, Entity, Relation},
    },
};

#[derive(FromQueryResult)]
pub(super) struct RunRow {
    pub id: Uuid,
    pub app_id: Uuid,
    request_id: Uuid,
    pub created_at: DateTime<Utc>,
    ai_profile_version: Option<i32>,
    account_id: String,
    subject_ref: String,
    scoring_config_version: String,
    pub fingerprint: Vec<u8>,
    pub protocol: String,
    pub priority: String,
    running: Option<bool>,
    status: Option<FinalStatus>,
    finished_at: Option<DateTime<Utc>>,
    error_code: Option<String>,
    /// The result is absent unless the query asks for the column.
    result: Option<String>,
}

/// Selects what a [`RunRow`] needs, except the result's JSON.
pub(super) fn select(live_runs: JoinType, results: JoinType) -> Select<Entity> {
    Entity::find()
        .select_only()
        .columns([
            Column::Id,
            Column::AppId,
            Column::RequestId,
            Column::CreatedAt,
            Column::AiProfileVersion,
            Column::AccountId,
            Column::SubjectRef,
            Column::ScoringConfigVersion,
            Column::Fingerprint,
            Column::Protocol,
            Column::Priority,
        ])
        .column(live_run::Column::Running)
        .columns([result::Column::Status, result::Column::FinishedAt, result::Column::ErrorCode])
        .join(live_runs, Relation::LiveRun.def())
        .join(results, Relation::Result.def())
}

impl RunRow {
    pub fn identity(&self) -> Result<RunIdentity, StoreError> {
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

    pub fn status(&self) -> RunStatus {
        match (self.status, self.running) {
            (Some(FinalStatus::Completed), _) => RunStatus::Completed,
            (Some(FinalStatus::Failed), _) => RunStatus::Failed,
            (None, Some(true)) => RunStatus::Running,
            (None, _) => RunStatus::Pending,
        }
    }

    pub fn detail(&self) -> Result<RunDetail, StoreError> {
        let identity = self.identity()?;
        let result = self.result.as_deref().map(serde_json::from_str).transpose();
        let failure =
            self.error_code.as_deref().map(|code| decode::<FailureCode>(code, "results.error_code"));
        Ok(RunDetail {
            summary: identity.summary(self.status()),
            scoring_config_version: identity.scoring_config_version,
            ai_profile_version: self.ai_profile_version,
            finished_at: self.finished_at.map(Into::into),
            result: result.map_err(|_| StoreError::Undecodable("results.result"))?,
            error: failure.transpose()?.map(Into::into),
        })
    }
}
