//! What a caller does before a study runs: open it, upload its leads and start it.

use std::collections::BTreeMap;

use domain::{
    request::study::{MAX_STUDY_LEADS, StudyRequest, UploadedLead},
    study::StudySummary,
    values::ids::{AppId, StudyId},
};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, PaginatorTrait,
    QueryFilter, QuerySelect, QueryTrait, sea_query::Expr,
};
use uuid::Uuid;

use super::{
    StoredStudy, lock_account, of_account,
    row::{StudyRow, visible},
};
use crate::{
    MAX_BATCH_ROWS, Store, StoreError,
    models::{
        study::{ActiveModel, Column, Entity, Status},
        study_lead,
    },
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IntakeError {
    #[error("the app has no such study")]
    NotFound,
    #[error("study {0} has this request id and a different body")]
    Conflict(StudyId),
    #[error("the account has too many unfinished studies")]
    TooManyStudies,
    #[error("the study takes no more leads")]
    NotOpen,
    #[error("the study would have too many leads")]
    TooManyLeads,
    #[error("the account's studies would hold too many bytes")]
    TooManyBytes,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<sea_orm::DbErr> for IntakeError {
    fn from(error: sea_orm::DbErr) -> Self {
        Self::Store(error.into())
    }
}

pub enum Opened {
    New(StoredStudy),
    Replay(StoredStudy),
}

/// Runs `work` in a transaction, which commits also if `work` refuses. So `work` must refuse before it writes.
async fn refusable<T>(
    store: &Store,
    work: impl AsyncFnOnce(&DatabaseTransaction) -> Result<T, IntakeError>,
) -> Result<T, IntakeError> {
    let answer = store.transaction(async |transaction| match work(transaction).await {
        Err(IntakeError::Store(error)) => Err(error),
        answer => Ok(answer),
    });
    answer.await?
}

/// Opens a study, unless the account has `max_unfinished` already. A replay is answered whatever the limit.
pub async fn open(
    store: &Store,
    app: AppId,
    request: &StudyRequest,
    max_unfinished: usize,
) -> Result<Opened, IntakeError> {
    let (account, fingerprint) = (&request.account_id, request.fingerprint().0);
    let studies = || Entity::find().filter(of_account(app, account));
    refusable(store, async |transaction| {
        lock_account(transaction, app, account).await?;
        // The status is spelled out, since a planner cannot match a parameter to a partial index.
        let same_id = studies().filter(Column::RequestId.eq(request.request_id.0));
        let same_id = same_id.filter(Expr::cust("status <> 'deleted'")).into_partial_model::<StudyRow>();
        match same_id.one(transaction).await? {
            Some(row) if row.fingerprint == fingerprint => return Ok(Opened::Replay(row.decode()?)),
            Some(row) => return Err(IntakeError::Conflict(StudyId(row.id))),
            None => {}
        }
        let unfinished = studies().select_only().column(Column::Id).filter(Column::FinishedAt.is_null());
        if unfinished.count(transaction).await? >= max_unfinished as u64 {
            return Err(IntakeError::TooManyStudies);
        }
        let study = StudyId(Uuid::now_v7());
        let row = ActiveModel {
            id: Set(study.0),
            app_id: Set(app.0),
            request_id: Set(request.request_id.0),
            created_at: Set(store.now().utc()),
            stored_bytes: Set(0),
            lead_count: Set(0),
            attempts: Set(0),
            judge_after_hours: Set(request.judge_after_hours.into()),
            account_id: Set(account.as_str().to_owned()),
            status: Set(Status::Open),
            fingerprint: Set(fingerprint.into()),
            scoring_config: Set(request.scoring_config.clone()),
            ..Default::default()
        };
        Entity::insert(row).exec_without_returning(transaction).await?;
        Ok(Opened::New(lock(transaction, app, study).await?.decode()?))
    })
    .await
}

async fn lock(
    transaction: &DatabaseTransaction,
    app: AppId,
    study: StudyId,
) -> Result<StudyRow, IntakeError> {
    let row = visible(app, study).lock_exclusive().into_partial_model().one(transaction).await?;
    row.ok_or(IntakeError::NotFound)
}

/// Stores all of the leads or none. A lead replaces an earlier one with its `subject_ref`, also within `leads`.
/// `max_bytes` limits the leads of all the account's studies together.
pub async fn add_leads(
    store: &Store,
    study: &StudySummary,
    leads: &[UploadedLead],
    max_bytes: usize,
) -> Result<StoredStudy, IntakeError> {
    let (app, account, study) = (study.app_id, &study.account_id, study.study_id);
    let by_subject: BTreeMap<_, _> = leads.iter().map(|lead| (&lead.subject_ref, lead)).collect();
    let leads: Vec<_> = by_subject.into_values().collect();
    let added = refusable(store, async |transaction| {
        lock_account(transaction, app, account).await?;
        let mut row = lock(transaction, app, study).await?;
        if row.status != Status::Open {
            return Err(IntakeError::NotOpen);
        }
        let replaced = stored_sizes(transaction, study, &leads).await?;
        let growth = leads.iter().map(|lead| lead.json.len() as i64).sum::<i64>()
            - replaced.iter().copied().map(i64::from).sum::<i64>();
        row.lead_count += (leads.len() - replaced.len()) as i32;
        row.stored_bytes += growth;
        if row.lead_count.unsigned_abs() > MAX_STUDY_LEADS {
            return Err(IntakeError::TooManyLeads);
        }
        let held = Entity::find().select_only().column(Column::StoredBytes).filter(of_account(app, account));
        let held: Vec<i64> = held.filter(Column::StoredBytes.gt(0)).into_tuple().all(transaction).await?;
        if growth > 0 && (held.iter().sum::<i64>() + growth).unsigned_abs() > max_bytes as u64 {
            return Err(IntakeError::TooManyBytes);
        }

        for leads in leads.chunks(MAX_BATCH_ROWS) {
            upsert(transaction, study, leads).await?;
        }
        let counts = ActiveModel {
            lead_count: Set(row.lead_count),
            stored_bytes: Set(row.stored_bytes),
            ..Default::default()
        };
        Entity::update_many().set(counts).filter(Column::Id.eq(study.0)).exec(transaction).await?;
        Ok(row.decode()?)
    });
    let study = added.await?;
    store.checkpoint().await;
    Ok(study)
}

/// Returns the size of each of these leads that the study already has.
async fn stored_sizes(
    transaction: &DatabaseTransaction,
    study: StudyId,
    leads: &[&UploadedLead],
) -> Result<Vec<i32>, StoreError> {
    use study_lead::{Column, Entity};

    let mut sizes = Vec::new();
    for leads in leads.chunks(MAX_BATCH_ROWS) {
        let stored = Entity::find()
            .select_only()
            .column(Column::Bytes)
            .filter(Column::StudyId.eq(study.0))
            .filter(Column::SubjectRef.is_in(leads.iter().map(|lead| lead.subject_ref.as_str())));
        sizes.extend(stored.into_tuple::<i32>().all(transaction).await?);
    }
    Ok(sizes)
}

async fn upsert(
    transaction: &DatabaseTransaction,
    study: StudyId,
    leads: &[&UploadedLead],
) -> Result<(), StoreError> {
    use sea_orm::sea_query::OnConflict;
    use study_lead::{ActiveModel, Column, Entity};

    let rows = leads.iter().map(|lead| ActiveModel {
        study_id: Set(study.0),
        subject_ref: Set(lead.subject_ref.as_str().to_owned()),
        bytes: Set(lead.json.len() as i32),
        has_snapshot: Set(lead.has_snapshot),
        body: Set(lead.json.clone()),
    });
    let mut replace = OnConflict::columns([Column::StudyId, Column::SubjectRef]);
    replace.update_columns([Column::Bytes, Column::HasSnapshot, Column::Body]);
    transaction.execute(&Entity::insert_many(rows).on_conflict(replace).into_query()).await?;
    Ok(())
}

/// Queues an open study. One that was started before is returned as it is.
pub async fn start(store: &Store, app: AppId, study: StudyId) -> Result<StoredStudy, IntakeError> {
    refusable(store, async |transaction| {
        let mut row = lock(transaction, app, study).await?;
        if row.status == Status::Open {
            row.status = Status::Pending;
            let started = ActiveModel {
                status: Set(row.status),
                started_at: Set(Some(store.stamp().utc())),
                ..Default::default()
            };
            Entity::update_many().set(started).filter(Column::Id.eq(study.0)).exec(transaction).await?;
        }
        Ok(row.decode()?)
    })
    .await
}
