//! The count of login attempts, which all nodes share.

use std::time::Duration;

use domain::values::time::Timestamp;
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter,
    sea_query::{Expr, OnConflict},
};
use sha2::{Digest, Sha256};

use super::Username;
use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::login_attempts::{ActiveModel, Column, Entity, Model},
};

/// Identifies whose attempts are counted together. It is a hash, because people do type a password as their name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttemptKey([u8; 32]);

impl AttemptKey {
    pub fn of_name(username: &Username) -> Self {
        Self(Sha256::new().chain_update("name").chain_update(username.as_str()).finalize().into())
    }

    pub fn of_device(device_id: [u8; 16]) -> Self {
        Self(Sha256::new().chain_update("device").chain_update(device_id).finalize().into())
    }
}

/// The attempts made in one window of time.
#[derive(Clone, Copy, Debug)]
pub struct Attempts {
    pub count: i32,
    pub window_ends: Timestamp,
}

impl From<Model> for Attempts {
    fn from(row: Model) -> Self {
        Self { count: row.attempts, window_ends: row.expires_at.into() }
    }
}

pub async fn find(store: &Store, key: AttemptKey) -> Result<Option<Attempts>, StoreError> {
    store.read(async |db| Ok(Entity::find_by_id(key.0.to_vec()).one(db).await?.map(Attempts::from))).await
}

/// Counts one more attempt, and starts a window of the given length if none is open.
pub async fn count(store: &Store, key: AttemptKey, window: Duration) -> Result<Attempts, StoreError> {
    forget_expired(store).await?;
    let first = ActiveModel {
        counter: Set(key.0.into()),
        attempts: Set(1),
        expires_at: Set(store.now().utc() + window),
    };
    let one_more = OnConflict::column(Column::Counter)
        .value(Column::Attempts, Expr::cust("admin_login_attempts.attempts + 1"))
        .to_owned();
    let upsert = Entity::insert(first).on_conflict(one_more);
    let row = store.write(async |db| Ok(upsert.exec_with_returning(db).await?)).await?;
    Ok(row.into())
}

/// Call this only with an existing admin's name. Any other may be a password typed in the wrong field.
pub async fn audit_failure(store: &Store, admin: &Username) -> Result<(), StoreError> {
    let entry = Entry::new(store, &Author::Anonymous, Action::AdminLoginFailed, admin);
    store.transaction(async |transaction| entry.write(transaction).await).await
}

/// A key is the hash of whatever was typed as a name, so it is not kept longer than it is needed.
pub(crate) async fn forget_expired(store: &Store) -> Result<(), StoreError> {
    let expired = Entity::delete_many().filter(Column::ExpiresAt.lte(store.now().utc()));
    store.write(async |db| Ok(expired.exec(db).await.map(drop)?)).await
}

pub(super) async fn forget(transaction: &DatabaseTransaction, key: AttemptKey) -> Result<(), StoreError> {
    Entity::delete_by_id(key.0.to_vec()).exec(transaction).await?;
    Ok(())
}
