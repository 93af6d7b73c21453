//! Who is logged in. Every page asks the database, so the end of a session holds on all nodes at once.

use std::time::Duration;

use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QuerySelect,
    sea_query::{Expr, OnConflict},
};

use super::{
    PasswordHash, Username,
    attempts::{self, AttemptKey},
};
use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::{
        admin,
        admin_session::{ActiveModel, Column, Entity},
        decode,
    },
};

/// The SHA-256 of a session's cookie. Someone who reads it from the database cannot log in with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TokenHash(pub [u8; 32]);

/// A login whose password has been checked and is right.
pub struct Login {
    pub username: Username,
    pub password: PasswordHash,
    pub attempt_key: AttemptKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenOutcome {
    Opened,
    /// The password was changed, or the admin deleted, while it was being checked.
    Outdated,
}

/// Deletes the session that it replaces. Opening a session that is already open changes nothing.
pub async fn open(
    store: &Store,
    login: &Login,
    token: TokenHash,
    replaced: Option<TokenHash>,
    lifetime: Duration,
) -> Result<OpenOutcome, StoreError> {
    let (now, username) = (store.now().utc(), login.username.as_str());
    let expired = Entity::delete_many().filter(Column::ExpiresAt.lte(now));
    store.write(async |db| Ok(expired.exec(db).await?)).await?;

    let unchanged =
        admin::Entity::find_by_id(username).filter(admin::Column::PasswordHash.eq(&login.password.0));
    let row = ActiveModel {
        token_sha256: Set(token.0.into()),
        username: Set(username.into()),
        expires_at: Set(now + lifetime),
    };
    store
        .transaction(async |transaction| {
            if unchanged.lock_exclusive().one(transaction).await?.is_none() {
                return Ok(OpenOutcome::Outdated);
            }
            attempts::forget(transaction, login.attempt_key).await?;
            if let Some(old) = replaced.filter(|&old| old != token) {
                Entity::delete_by_id(old.0.to_vec()).exec(transaction).await?;
            }
            let unless_open = OnConflict::column(Column::TokenSha256).do_nothing().to_owned();
            if Entity::insert(row).on_conflict(unless_open).exec_without_returning(transaction).await? == 0 {
                return Ok(OpenOutcome::Opened);
            }
            let author = Author::Admin(username.into());
            Entry::new(store, &author, Action::AdminLoggedIn, username).write(transaction).await?;
            Ok(OpenOutcome::Opened)
        })
        .await
}

/// Returns the session's admin, unless the session has ended.
pub async fn find(store: &Store, token: TokenHash) -> Result<Option<Username>, StoreError> {
    let query = Entity::find_by_id(token.0.to_vec()).filter(Column::ExpiresAt.gt(store.now().utc()));
    let row = store.read(async |db| Ok(query.one(db).await?)).await?;
    row.map(|row| decode(&row.username, "admin_sessions.username")).transpose()
}

/// Keeps the result of the session's latest fixture, in place of the one before.
pub async fn save_fixture_result(store: &Store, token: TokenHash, json: String) -> Result<(), StoreError> {
    let update = Entity::update_many()
        .col_expr("fixture_result", json.into())
        .filter(Column::TokenSha256.eq(token.0.to_vec()));
    store.write(async |db| Ok(update.exec(db).await.map(drop)?)).await
}

pub async fn fixture_result(store: &Store, token: TokenHash) -> Result<Option<String>, StoreError> {
    let query = Entity::find_by_id(token.0.to_vec()).select_only().expr(Expr::col("fixture_result"));
    store.read(async |db| Ok(query.into_tuple::<Option<String>>().one(db).await?.flatten())).await
}

pub async fn close(store: &Store, token: TokenHash) -> Result<(), StoreError> {
    let delete = Entity::delete_many().filter(Column::TokenSha256.eq(token.0.to_vec()));
    store
        .transaction(async |transaction| {
            for row in delete.exec_with_returning(transaction).await? {
                let author = Author::Admin(row.username.clone());
                Entry::new(store, &author, Action::AdminLoggedOut, row.username).write(transaction).await?;
            }
            Ok(())
        })
        .await
}

pub(super) async fn close_all(
    transaction: &DatabaseTransaction,
    username: &Username,
) -> Result<(), StoreError> {
    Entity::delete_many().filter(Column::Username.eq(username.as_str())).exec(transaction).await?;
    Ok(())
}
