//! Deleting runs, for retention and on request. A run takes its request, event and attempts with it.
//!
//! The work goes in small commits with a rest after each, so that admission keeps at least half of the database.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use domain::values::ids::{AccountId, AppId, SubjectRef};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use serde_json::json;
use tokio::time::sleep;
use uuid::Uuid;

use crate::{
    Store, StoreError,
    admins::attempts,
    apps,
    audit::{Action, Author, Entry},
    models::{
        app,
        run::{Column, Entity},
    },
    store::scrub::Rebuild,
};

const BATCH: u64 = 250;
/// A waiting SQLite writer in another process sleeps between its tries, and has to find the lock free on one of them.
const MIN_REST: Duration = Duration::from_millis(10);
/// A batch can lose a deadlock to a run that is just finished.
const TRIES: u32 = 3;

#[derive(Clone, Debug)]
pub enum Scope {
    Subject(AccountId, SubjectRef),
    Account(AccountId),
    /// The app itself goes too. Revoke it first, or new runs can keep it.
    App,
}

/// Erases live runs and unsent events as well, and gives the number of runs. The audit entry has only that number.
pub async fn erase(store: &Store, author: &Author, app: AppId, scope: &Scope) -> Result<u64, StoreError> {
    let in_account = |account: &AccountId| Condition::all().add(Column::AccountId.eq(account.as_str()));
    let (action, which) = match scope {
        Scope::Subject(account, subject) => {
            (Action::SubjectErased, in_account(account).add(Column::SubjectRef.eq(subject.as_str())))
        }
        Scope::Account(account) => (Action::AccountErased, in_account(account)),
        Scope::App => (Action::AppErased, Condition::all()),
    };
    let entry = Entry::new(store, author, action, app);
    let count = delete_runs(store, app, which, Some(&entry)).await?;
    store
        .transaction(async |transaction| {
            entry.write_with(transaction, json!({ "runs": count })).await?;
            if let Scope::App = scope {
                app::Entity::delete_by_id(app.0).exec(transaction).await?;
                Entry::new(store, author, Action::AppDeleted, app).write(transaction).await?;
            }
            Ok(())
        })
        .await?;
    store.scrub(Rebuild::IfQuick).await?;
    Ok(count)
}

/// Deletes the finished runs that are older than `retention`, and gives their number. Expired login attempts go too.
pub async fn purge(store: &Store, retention: Duration) -> Result<u64, StoreError> {
    let expired = Condition::all()
        .add(Column::CreatedAt.lt(store.now().utc() - retention))
        .add(Column::FinishedAt.is_not_null());
    let mut count = 0;
    for app in apps::list(store).await? {
        count += delete_runs(store, app.app_id, expired.clone(), None).await?;
    }
    attempts::forget_expired(store).await?;
    // The log is cut also where nothing was deleted, since the last cut may have failed.
    store.scrub(if count > 0 { Rebuild::IfQuick } else { Rebuild::Never }).await?;
    Ok(count)
}

/// Rebuilds a SQLite file of any size from its live rows. Nothing else can write meanwhile.
pub async fn compact(store: &Store) -> Result<(), StoreError> {
    store.scrub(Rebuild::Always).await
}

async fn delete_runs(
    store: &Store,
    app: AppId,
    which: Condition,
    audit: Option<&Entry>,
) -> Result<u64, StoreError> {
    let (mut count, mut reached) = (0, None::<DateTime<Utc>>);
    loop {
        // Going on from the last batch saves walking again over the rows that stay.
        let select = Entity::find()
            .select_only()
            .columns([Column::Id, Column::CreatedAt])
            .filter(Column::AppId.eq(app.0))
            .filter(which.clone())
            .apply_if(reached, |select, time| select.filter(Column::CreatedAt.gte(time)))
            .order_by_asc(Column::CreatedAt)
            .limit(BATCH)
            .into_tuple::<(Uuid, DateTime<Utc>)>();
        let rows = store.read(async |db| Ok(select.all(db).await?)).await?;
        let Some(&(_, last)) = rows.last() else { return Ok(count) };
        reached = Some(last);

        let started = Instant::now();
        count += persistently(async || {
            let delete = Entity::delete_many().filter(Column::Id.is_in(rows.iter().map(|&(id, _)| id)));
            store
                .transaction(async |transaction| {
                    let deleted = delete.exec(transaction).await?.rows_affected;
                    if let Some(entry) = audit {
                        entry.write_with(transaction, json!({ "runs": count + deleted })).await?;
                    }
                    Ok(deleted)
                })
                .await
        })
        .await?;
        sleep(started.elapsed().max(MIN_REST)).await;
    }
}

async fn persistently<T>(work: impl AsyncFn() -> Result<T, StoreError>) -> Result<T, StoreError> {
    for _ in 1..TRIES {
        match work().await {
            Err(error) if error.is_transient() => sleep(MIN_REST * 10).await,
            result => return result,
        }
    }
    work().await
}
