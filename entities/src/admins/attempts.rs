//! The count of login attempts, which all nodes share.

use std::time::Duration;

use domain::admin::{ATTEMPT_WINDOW, Attempts, Counter, Username};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter,
    sea_query::{Expr, OnConflict},
};

use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::login_attempts::{ActiveModel, Column, Entity},
};

/// How long the next attempt would have to wait. It only reads, so a flood of refused attempts costs no commit.
pub async fn wait(store: &Store, counter: Counter) -> Result<Option<Duration>, StoreError> {
    let row = store.read(async |db| Ok(Entity::find_by_id(counter.0.to_vec()).one(db).await?)).await?;
    let next = row.map(|row| Attempts { count: row.attempts + 1, window_ends: row.expires_at.into() });
    Ok(next.and_then(|attempts| attempts.wait(store.now())))
}

/// Counts an attempt before its password is checked, so that many at once gain nothing. Gives the wait, if it is one
/// too many.
pub async fn count(store: &Store, counter: Counter) -> Result<Option<Duration>, StoreError> {
    forget_expired(store).await?;
    let now = store.now();
    let first = ActiveModel {
        counter: Set(counter.0.into()),
        attempts: Set(1),
        expires_at: Set(now.utc() + ATTEMPT_WINDOW),
    };
    let one_more = OnConflict::column(Column::Counter)
        .value(Column::Attempts, Expr::cust("admin_login_attempts.attempts + 1"))
        .to_owned();
    let upsert = Entity::insert(first).on_conflict(one_more);
    let row = store.write(async |db| Ok(upsert.exec_with_returning(db).await?)).await?;
    Ok(Attempts { count: row.attempts, window_ends: row.expires_at.into() }.wait(now))
}

/// For an admin's name only: any other may be a password in the wrong field.
pub async fn audit_failure(store: &Store, admin: &Username) -> Result<(), StoreError> {
    let entry = Entry::new(store, &Author::Anonymous, Action::AdminLoginFailed, admin);
    store.transaction(async |transaction| entry.write(transaction).await).await
}

/// A counter is the hash of whatever was typed as a name, so it is not kept longer than it is needed.
pub(crate) async fn forget_expired(store: &Store) -> Result<(), StoreError> {
    let expired = Entity::delete_many().filter(Column::ExpiresAt.lte(store.now().utc()));
    store.write(async |db| Ok(expired.exec(db).await.map(drop)?)).await
}

pub(super) async fn forget(transaction: &DatabaseTransaction, counter: Counter) -> Result<(), StoreError> {
    Entity::delete_by_id(counter.0.to_vec()).exec(transaction).await?;
    Ok(())
}
