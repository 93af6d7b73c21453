//! The people who may use the admin pages.

pub mod attempts;
pub mod sessions;
mod username;

use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, sea_query::OnConflict};

use self::attempts::AttemptKey;
pub use self::username::{InvalidUsername, Username};
use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::admin::{ActiveModel, Column, Entity},
};

/// A PHC string, which holds the algorithm, its cost, the salt and the hash.
#[derive(Clone)]
pub struct PasswordHash(pub String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdminError {
    #[error(
        "there is already an admin {0}. `leadscore set-admin-password --username {0}` sets a new password"
    )]
    Exists(Username),
    #[error("there is no admin {0}. Check the name, or run `leadscore create-admin --username {0}`")]
    Unknown(Username),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub async fn password_hash(store: &Store, username: &Username) -> Result<Option<PasswordHash>, StoreError> {
    let row = store.read(async |db| Ok(Entity::find_by_id(username.as_str()).one(db).await?)).await?;
    Ok(row.map(|row| PasswordHash(row.password_hash)))
}

pub async fn create(
    store: &Store,
    author: &Author,
    username: &Username,
    password: &PasswordHash,
) -> Result<(), AdminError> {
    let row = ActiveModel {
        username: Set(username.to_string()),
        password_hash: Set(password.0.clone()),
        created_at: Set(store.now().utc()),
    };
    let insert =
        Entity::insert(row).on_conflict(OnConflict::column(Column::Username).do_nothing().to_owned());
    store
        .transaction(async |transaction| {
            if insert.exec_without_returning(transaction).await? == 0 {
                return Ok(Err(AdminError::Exists(username.clone())));
            }
            attempts::forget(transaction, AttemptKey::of_name(username)).await?;
            Entry::new(store, author, Action::AdminCreated, username).write(transaction).await.map(Ok)
        })
        .await?
}

/// Sets the password, ends the admin's sessions, and lets a throttled admin try again.
pub async fn set_password(
    store: &Store,
    author: &Author,
    username: &Username,
    password: &PasswordHash,
) -> Result<(), AdminError> {
    let update = Entity::update_many()
        .col_expr(Column::PasswordHash, password.0.as_str().into())
        .filter(Column::Username.eq(username.as_str()));
    store
        .transaction(async |transaction| {
            if update.exec(transaction).await?.rows_affected == 0 {
                return Ok(Err(AdminError::Unknown(username.clone())));
            }
            sessions::close_all(transaction, username).await?;
            attempts::forget(transaction, AttemptKey::of_name(username)).await?;
            Entry::new(store, author, Action::AdminPasswordSet, username).write(transaction).await.map(Ok)
        })
        .await?
}

/// The database deletes the admin's sessions with the row.
pub async fn delete(store: &Store, author: &Author, username: &Username) -> Result<(), AdminError> {
    store
        .transaction(async |transaction| {
            if Entity::delete_by_id(username.as_str()).exec(transaction).await?.rows_affected == 0 {
                return Ok(Err(AdminError::Unknown(username.clone())));
            }
            Entry::new(store, author, Action::AdminDeleted, username).write(transaction).await.map(Ok)
        })
        .await?
}
