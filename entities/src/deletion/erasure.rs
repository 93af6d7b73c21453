//! Erasing a lead, an account or an app on request. Live runs and unsent events go too.

use std::time::Instant;

use chrono::{DateTime, Utc};
use domain::values::ids::{AccountId, AppId, SubjectRef};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};
use serde_json::json;
use uuid::Uuid;

use super::batch::{self, BATCH_RUNS};
use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::{
        app,
        run::{Column, Entity},
    },
    usage,
};

#[derive(Clone, Debug)]
pub enum Scope {
    /// The lead's runs stay in its account's usage totals.
    Subject(AccountId, SubjectRef),
    Account(AccountId),
    /// The app itself goes too. Revoke it first, or new runs can keep it.
    App,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Erased {
    pub runs: u64,
    /// True if the time ran out first.
    pub more: bool,
}

/// Erases in several commits, and returns the number of runs. The audit entry has only that number.
pub async fn erase(store: &Store, author: &Author, app: AppId, scope: &Scope) -> Result<u64, StoreError> {
    Ok(erase_until(store, author, app, scope, None).await?.runs)
}

/// Like [`erase`], but after its first commit it starts none past `deadline`.
pub async fn erase_until(
    store: &Store,
    author: &Author,
    app: AppId,
    scope: &Scope,
    deadline: Option<Instant>,
) -> Result<Erased, StoreError> {
    let in_account = |account: &AccountId| Condition::all().add(Column::AccountId.eq(account.as_str()));
    let (action, in_scope) = match scope {
        Scope::Subject(account, subject) => {
            (Action::SubjectErased, in_account(account).add(Column::SubjectRef.eq(subject.as_str())))
        }
        Scope::Account(account) => (Action::AccountErased, in_account(account)),
        Scope::App => (Action::AppErased, Condition::all()),
    };
    let entry = Entry::new(store, author, action, app);
    let (mut runs, mut reached) = (0, None);
    loop {
        let batch;
        (batch, reached) = next_batch(store, app, in_scope.clone(), reached).await?;
        if batch.is_empty() {
            break;
        }
        if runs > 0 && deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Ok(Erased { runs, more: true });
        }
        let deleted = batch::delete(store, app, &batch, async |transaction, deleted| {
            entry.write_with(transaction, json!({ "runs": runs + deleted.runs })).await
        });
        runs += deleted.await?.runs;
    }
    store
        .transaction(async |transaction| {
            entry.write_with(transaction, json!({ "runs": runs })).await?;
            match scope {
                Scope::Subject(..) => Ok(()),
                Scope::Account(account) => usage::forget_account(transaction, app, account).await,
                Scope::App => {
                    app::Entity::delete_by_id(app.0).exec(transaction).await?;
                    Entry::new(store, author, Action::AppDeleted, app).write(transaction).await
                }
            }
        })
        .await?;
    Ok(Erased { runs, more: false })
}

/// Returns the oldest runs in scope, and the time to go on from, which saves walking over deleted index entries.
async fn next_batch(
    store: &Store,
    app: AppId,
    in_scope: Condition,
    from: Option<DateTime<Utc>>,
) -> Result<(Vec<Uuid>, Option<DateTime<Utc>>), StoreError> {
    let select = Entity::find()
        .select_only()
        .columns([Column::Id, Column::CreatedAt])
        .filter(Column::AppId.eq(app.0))
        .filter(in_scope)
        .apply_if(from, |select, time| select.filter(Column::CreatedAt.gte(time)))
        .order_by_asc(Column::CreatedAt)
        .limit(BATCH_RUNS)
        .build(store.backend());
    let rows = store.read(async |db| Ok(db.query_all_raw(select).await?)).await?;
    let ids = rows.iter().map(|row| row.try_get("", "id")).collect::<Result<_, _>>()?;
    Ok((ids, rows.last().and_then(|row| row.try_get("", "created_at").ok()).or(from)))
}
