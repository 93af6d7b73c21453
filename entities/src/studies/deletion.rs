//! Deleting studies and their leads: at a study's end, on request, by erasure and by age.
//!
//! A study may hold hundreds of megabytes, so it first ends in one commit, and its leads then go in small ones.

use std::time::{Duration, Instant};

use domain::{
    study::StudyFailureCode,
    values::ids::{AccountId, AppId, StudyId, SubjectRef},
};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, Condition, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};
use tokio::time::sleep;
use uuid::Uuid;

use super::{lease::requeue, lock_account, of_account};
use crate::{
    Store, StoreError,
    deletion::{Erasure, Scope},
    models::{
        study::{ActiveModel, Column, Entity, Status},
        study_lead,
    },
};

/// How long a study may stay open.
const MAX_OPEN: Duration = Duration::from_hours(24);
/// The leads that one commit deletes. On SQLite a new run waits for that commit, which has to zero them.
const BATCH_BYTES: u64 = 256 << 10;
/// A batch has at most one lead for each of this many bytes, since a small lead is as much work to delete.
const MIN_LEAD_BYTES: u64 = 512;
/// One commit deletes this many expired studies, each with its findings.
const BATCH_STUDIES: u64 = 50;

/// Returns the changes that end a study. Its rules go at once, since only its worker reads them.
pub(super) fn ended(store: &Store, status: Status) -> ActiveModel {
    ActiveModel {
        status: Set(status),
        finished_at: Set(Some(store.now().utc())),
        lease: Set(None),
        leased_by: Set(None),
        scoring_config: Set(None),
        ..Default::default()
    }
}

fn ids() -> Select<Entity> {
    Entity::find().select_only().column(Column::Id)
}

/// Cancels and forgets a study, and returns false if the app has none with this id. It asks `go_on` before each batch
/// of leads but the first, and leaves the rest to [`tidy`].
pub async fn delete(
    store: &Store,
    app: AppId,
    study: StudyId,
    go_on: impl Fn() -> bool,
) -> Result<bool, StoreError> {
    let wanted = Condition::all().add(Column::AppId.eq(app.0)).add(Column::Id.eq(study.0));
    let existed = store.transaction(async |transaction| hide(store, transaction, wanted).await).await? > 0;
    if existed {
        delete_leads(store, study.0, go_on).await?;
    }
    Ok(existed)
}

/// What an erasure did to studies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ErasedStudies {
    /// How many studies were deleted, or lost a lead.
    pub count: u64,
    /// True if `go_on` said no while leads were left.
    pub more: bool,
}

/// Takes a lead out of its account's studies, or deletes the studies of an account or an app.
pub(crate) async fn erase(
    store: &Store,
    erasure: &Erasure,
    go_on: impl Fn() -> bool,
) -> Result<ErasedStudies, StoreError> {
    let Erasure { app, scope, before } = erasure;
    if let Scope::Subject(account, lead) = scope {
        return Ok(ErasedStudies { count: erase_lead(store, *app, account, lead).await?, more: false });
    }
    let studies = Condition::all()
        .add(Column::AppId.eq(app.0))
        .add_option(scope.account().map(|account| Column::AccountId.eq(account.as_str())))
        .add_option(before.map(|time| Column::CreatedAt.lt(time.utc())));
    let hidden = store.transaction(async |transaction| {
        if let Some(account) = scope.account() {
            lock_account(transaction, *app, account).await?;
        }
        hide(store, transaction, studies.clone()).await?;
        let hidden = studies.add(Column::Status.eq(Status::Deleted));
        let empty = Entity::delete_many().filter(hidden.clone()).filter(Column::StoredBytes.eq(0));
        let empty = empty.exec(transaction).await?.rows_affected;
        Ok((empty, ids().filter(hidden).into_tuple::<Uuid>().all(transaction).await?))
    });
    let (empty, with_leads) = hidden.await?;
    let count = empty + with_leads.len() as u64;
    for (position, study) in with_leads.into_iter().enumerate() {
        if (position > 0 && !go_on()) || !delete_leads(store, study, &go_on).await? {
            return Ok(ErasedStudies { count, more: true });
        }
    }
    Ok(ErasedStudies { count, more: false })
}

/// Marks studies as deleted, which also takes their leases and findings. Returns how many were not marked before.
async fn hide(
    store: &Store,
    transaction: &DatabaseTransaction,
    studies: Condition,
) -> Result<u64, StoreError> {
    let hide = Entity::update_many()
        .set(ActiveModel { findings: Set(None), ..ended(store, Status::Deleted) })
        .filter(studies)
        .filter(Column::Status.ne(Status::Deleted));
    Ok(hide.exec(transaction).await?.rows_affected)
}

/// Returns how many studies had the lead. One that is running loses its lease and starts again, so that nothing which
/// was learned from the lead can be stored.
async fn erase_lead(
    store: &Store,
    app: AppId,
    account: &AccountId,
    lead: &SubjectRef,
) -> Result<u64, StoreError> {
    store
        .transaction(async |transaction| {
            lock_account(transaction, app, account).await?;
            let with_leads = ids().filter(of_account(app, account)).filter(Column::StoredBytes.gt(0));
            let mut count = 0;
            for study in with_leads.lock_exclusive().into_tuple::<Uuid>().all(transaction).await? {
                let key = (study, lead.as_str().to_owned());
                let size = study_lead::Entity::find_by_id(key.clone())
                    .select_only()
                    .column(study_lead::Column::Bytes);
                let Some(bytes) = size.into_tuple::<i32>().one(transaction).await? else { continue };
                study_lead::Entity::delete_by_id(key).exec(transaction).await?;
                Entity::update_many()
                    .col_expr(Column::StoredBytes, Expr::col(Column::StoredBytes).sub(bytes))
                    .col_expr(Column::LeadCount, Expr::col(Column::LeadCount).sub(1))
                    .filter(Column::Id.eq(study))
                    .exec(transaction)
                    .await?;
                requeue().filter(Column::Id.eq(study)).exec(transaction).await?;
                count += 1;
            }
            Ok(count)
        })
        .await
}

/// Fails the studies that have been open for a day, and deletes the leads of every study that has ended. Returns true
/// if it found any such leads.
pub async fn tidy(store: &Store) -> Result<bool, StoreError> {
    let never_started = Condition::all()
        .add(Column::Status.eq(Status::Open))
        .add(Column::CreatedAt.lt(store.now().utc() - MAX_OPEN));
    // Reading first keeps an idle node from writing.
    let any = ids().filter(never_started.clone()).into_tuple::<Uuid>();
    if store.read(async |db| Ok(any.one(db).await?)).await?.is_some() {
        let error_code = Set(Some(StudyFailureCode::NeverStarted.to_string()));
        let fail = Entity::update_many().set(ActiveModel { error_code, ..ended(store, Status::Failed) });
        store.write(async |db| Ok(fail.filter(never_started).exec(db).await?)).await?;
    }

    // The conditions are spelled out, since a planner cannot match a parameter to a partial index.
    let ended_with_leads = ids().filter(Expr::cust("stored_bytes > 0 AND finished_at IS NOT NULL"));
    let deleted = ids().filter(Column::Status.eq(Status::Deleted));
    let mut found_any = false;
    for studies in [ended_with_leads, deleted] {
        for study in store.read(async |db| Ok(studies.into_tuple::<Uuid>().all(db).await?)).await? {
            found_any = delete_leads(store, study, || true).await?;
        }
    }
    Ok(found_any)
}

/// Does what [`tidy`] does, and deletes the studies that ended more than `retention` ago.
pub(crate) async fn expire(store: &Store, retention: Duration) -> Result<(), StoreError> {
    tidy(store).await?;
    let expired = ids()
        .filter(Column::Status.is_in([Status::Completed, Status::Failed]))
        .filter(Column::FinishedAt.lt(store.now().utc() - retention))
        .filter(Column::StoredBytes.eq(0))
        .limit(BATCH_STUDIES);
    loop {
        let batch: Vec<Uuid> = store.read(async |db| Ok(expired.clone().into_tuple().all(db).await?)).await?;
        if batch.is_empty() {
            return Ok(());
        }
        store
            .write(async |db| Ok(Entity::delete_many().filter(Column::Id.is_in(batch)).exec(db).await?))
            .await?;
    }
}

/// Deletes an ended study's leads, and pauses after each commit for as long as it took. Returns false if `go_on`
/// said no first.
async fn delete_leads(store: &Store, study: Uuid, go_on: impl Fn() -> bool) -> Result<bool, StoreError> {
    loop {
        let started = Instant::now();
        if store
            .transaction(async |transaction| delete_some_leads(transaction, study, BATCH_BYTES).await)
            .await?
        {
            return Ok(true);
        }
        if !go_on() {
            return Ok(false);
        }
        sleep(started.elapsed()).await;
    }
}

/// Deletes about `max_bytes` of an ended study's leads, and returns true if none is left. A deleted study then goes too.
pub(super) async fn delete_some_leads(
    transaction: &DatabaseTransaction,
    study: Uuid,
    max_bytes: u64,
) -> Result<bool, StoreError> {
    use study_lead::Column::{Bytes, StudyId, SubjectRef};

    let max_leads = max_bytes / MIN_LEAD_BYTES;
    let this_study = || Column::Id.eq(study);
    ids().filter(this_study()).lock_exclusive().into_tuple::<Uuid>().one(transaction).await?;
    let first =
        study_lead::Entity::find().select_only().columns([SubjectRef, Bytes]).filter(StudyId.eq(study));
    let first: Vec<(String, i32)> =
        first.order_by_asc(SubjectRef).limit(max_leads + 1).into_tuple().all(transaction).await?;
    let (mut bytes, mut first_kept) = (0, None);
    for (position, (lead, size)) in (0..).zip(first) {
        if bytes >= max_bytes.cast_signed() || position == max_leads {
            first_kept = Some(lead);
            break;
        }
        bytes += i64::from(size);
    }

    let is_last = first_kept.is_none();
    let batch = study_lead::Entity::delete_many().filter(StudyId.eq(study));
    batch.apply_if(first_kept, |batch, lead| batch.filter(SubjectRef.lt(lead))).exec(transaction).await?;
    let left = if is_last { Expr::val(0) } else { Expr::col(Column::StoredBytes).sub(bytes) };
    Entity::update_many().col_expr(Column::StoredBytes, left).filter(this_study()).exec(transaction).await?;
    if is_last {
        Entity::delete_many()
            .filter(this_study())
            .filter(Column::Status.eq(Status::Deleted))
            .exec(transaction)
            .await?;
    }
    Ok(is_last)
}
