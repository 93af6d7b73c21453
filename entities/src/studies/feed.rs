//! Reading a study's leads and their stored runs, a page at a time. No connection is held between pages.

use chrono::{DateTime, Utc};
use domain::values::{
    ids::{AppId, RunId, StudyId, SubjectRef},
    score::Score,
};
use sea_orm::{ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use serde::Deserialize;
use uuid::Uuid;

use super::Job;
use crate::{
    Store, StoreError,
    models::{
        decode, result, run,
        study_lead::{Column, Entity, Model},
    },
    runs::{Cursor, RunQuery, listing::matching},
};

/// A snapshot is at most 100 KB, so a page holds at most about 5 MB.
const PAGE_ROWS: u64 = 50;

pub struct StoredLead {
    pub subject_ref: SubjectRef,
    pub has_snapshot: bool,
    pub json: String,
}

pub struct LeadPages {
    study: StudyId,
    after: Option<String>,
}

impl LeadPages {
    pub fn of(study: StudyId) -> Self {
        Self { study, after: None }
    }

    /// Returns no leads at the end. After an error it reads the same page again.
    pub async fn next(&mut self, store: &Store) -> Result<Vec<StoredLead>, StoreError> {
        let select = Entity::find()
            .filter(Column::StudyId.eq(self.study.0))
            .apply_if(self.after.as_deref(), |select, last| select.filter(Column::SubjectRef.gt(last)))
            .order_by_asc(Column::SubjectRef)
            .limit(PAGE_ROWS);
        let rows = store.read(async |db| Ok(select.all(db).await?)).await?;
        self.after = rows.last().map(|row| row.subject_ref.clone()).or(self.after.take());
        let decode = |Model { subject_ref, has_snapshot, body, .. }| {
            Ok(StoredLead { subject_ref: decode(&subject_ref, "subject_ref")?, has_snapshot, json: body })
        };
        rows.into_iter().map(decode).collect()
    }
}

pub struct StoredRun {
    pub snapshot: String,
    pub created_at: DateTime<Utc>,
    pub ai_score: Option<Score>,
    /// The tokens of the run's own calls.
    pub tokens: u64,
}

#[derive(FromQueryResult)]
struct RunRow {
    id: Uuid,
    created_at: DateTime<Utc>,
    snapshot: String,
    result: Option<String>,
    prompt_tokens: Option<i32>,
    completion_tokens: Option<i32>,
}

impl From<RunRow> for StoredRun {
    fn from(row: RunRow) -> Self {
        #[derive(Deserialize)]
        struct Scores {
            ai_score: Option<Score>,
        }
        // A damaged result costs the run its AI score, and not the study.
        let scores = row.result.and_then(|json| serde_json::from_str::<Scores>(&json).ok());
        let tokens = [row.prompt_tokens, row.completion_tokens].into_iter().flatten();
        Self {
            snapshot: row.snapshot,
            created_at: row.created_at,
            ai_score: scores.and_then(|scores| scores.ai_score),
            tokens: tokens.map(|count| u64::from(count.unsigned_abs())).sum(),
        }
    }
}

/// One lead's runs in the study's account, oldest first.
pub struct RunPages {
    app: AppId,
    /// This is `None` once the last page has been read.
    query: Option<RunQuery>,
}

impl RunPages {
    pub fn of(job: &Job, lead: SubjectRef) -> Self {
        let (account_id, subject_ref) = (Some(job.account.clone()), Some(lead));
        let query = RunQuery { account_id, subject_ref, include_result: true, ..RunQuery::default() };
        Self { app: job.app, query: Some(query) }
    }

    /// Returns no runs at the end. After an error it reads the same page again.
    pub async fn next(&mut self, store: &Store) -> Result<Vec<StoredRun>, StoreError> {
        let Some(query) = &mut self.query else { return Ok(Vec::new()) };
        let select = matching(self.app, query)
            .column(run::Column::Snapshot)
            .columns([result::Column::PromptTokens, result::Column::CompletionTokens])
            .limit(PAGE_ROWS)
            .into_model::<RunRow>();
        let rows = store.read(async |db| Ok(select.all(db).await?)).await?;
        match rows.get(PAGE_ROWS as usize - 1) {
            Some(last) => {
                query.cursor = Some(Cursor { created_at: last.created_at.into(), run_id: RunId(last.id) })
            }
            None => self.query = None,
        }
        Ok(rows.into_iter().map(Into::into).collect())
    }
}
