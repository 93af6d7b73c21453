//! Reading one study.

use chrono::{DateTime, Utc};
use domain::{
    study::{StudyFailureCode, StudyStatus, StudySummary},
    values::ids::{AppId, RequestId, StudyId},
};
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, Select};
use uuid::Uuid;

use crate::{
    Store, StoreError,
    models::{
        decode,
        study::{Column, Entity, Status},
    },
};

pub struct StoredStudy {
    pub summary: StudySummary,
    /// What a completed study found, as the JSON that its worker wrote.
    pub findings: Option<String>,
}

/// A study without its rules, which only its worker reads.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub(super) struct StudyRow {
    pub id: Uuid,
    app_id: Uuid,
    request_id: Uuid,
    created_at: DateTime<Utc>,
    finished_at: Option<DateTime<Utc>>,
    pub stored_bytes: i64,
    pub lead_count: i32,
    judge_after_hours: i32,
    account_id: String,
    pub status: Status,
    error_code: Option<String>,
    pub fingerprint: Vec<u8>,
    findings: Option<String>,
}

impl StudyRow {
    pub fn decode(self) -> Result<StoredStudy, StoreError> {
        let status = match self.status {
            Status::Open => StudyStatus::Open,
            Status::Pending => StudyStatus::Pending,
            Status::Running => StudyStatus::Running,
            Status::Completed => StudyStatus::Completed,
            Status::Failed => StudyStatus::Failed,
            Status::Deleted => return Err(StoreError::Undecodable("a deleted study")),
        };
        let error =
            self.error_code.map(|code| decode::<StudyFailureCode>(&code, "error_code")).transpose()?;
        let summary = StudySummary {
            study_id: StudyId(self.id),
            app_id: AppId(self.app_id),
            account_id: decode(&self.account_id, "account_id")?,
            request_id: RequestId(self.request_id),
            status,
            judge_after_hours: hours(self.judge_after_hours)?,
            lead_count: self.lead_count.unsigned_abs(),
            created_at: self.created_at.into(),
            finished_at: self.finished_at.map(Into::into),
            error: error.map(Into::into),
        };
        Ok(StoredStudy { summary, findings: self.findings })
    }
}

pub(super) fn hours(stored: i32) -> Result<u16, StoreError> {
    stored.try_into().map_err(|_| StoreError::Undecodable("judge_after_hours"))
}

/// Selects the study if it is the app's, and has not been deleted.
pub(super) fn visible(app: AppId, study: StudyId) -> Select<Entity> {
    Entity::find_by_id(study.0).filter(Column::AppId.eq(app.0)).filter(Column::Status.ne(Status::Deleted))
}

pub async fn find(store: &Store, app: AppId, study: StudyId) -> Result<Option<StoredStudy>, StoreError> {
    let select = visible(app, study).into_partial_model::<StudyRow>();
    store.read(async |db| Ok(select.one(db).await?)).await?.map(StudyRow::decode).transpose()
}
