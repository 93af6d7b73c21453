//! Apps and their keys.

use std::collections::HashMap;

use domain::values::{
    ids::{AppId, AppName},
    time::Timestamp,
};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
    sea_query::Expr,
};
use serde::Serialize;
use serde_json::json;
use uuid::Uuid;

use crate::{
    Store, StoreError,
    app_key::KeyHash,
    audit::{Action, Author, Entry},
    models::app::{ActiveModel, Column, Entity, Model},
};

#[derive(Clone, Debug, Serialize)]
pub struct App {
    pub app_id: AppId,
    pub name: String,
    pub active: bool,
    pub lead_scoring: bool,
    /// Whether it may erase its own runs over the API.
    pub erasure: bool,
    pub key_prepared: bool,
    pub created_at: Timestamp,
}

impl From<Model> for App {
    fn from(row: Model) -> Self {
        Self {
            app_id: AppId(row.id),
            name: row.name,
            active: row.active,
            lead_scoring: row.lead_scoring,
            erasure: row.erasure,
            key_prepared: row.prepared_key_sha256.is_some(),
            created_at: row.created_at.into(),
        }
    }
}

pub async fn create(
    store: &Store,
    author: &Author,
    name: &AppName,
    lead_scoring: bool,
    key: KeyHash,
) -> Result<App, ChangeError> {
    create_with_id(store, author, AppId(Uuid::now_v7()), name, lead_scoring, key).await
}

pub async fn create_with_id(
    store: &Store,
    author: &Author,
    id: AppId,
    name: &AppName,
    lead_scoring: bool,
    key: KeyHash,
) -> Result<App, ChangeError> {
    let row = ActiveModel {
        id: Set(id.0),
        name: Set(name.as_str().into()),
        key_sha256: Set(key.0.into()),
        prepared_key_sha256: Set(None),
        active: Set(true),
        lead_scoring: Set(lead_scoring),
        erasure: Set(false),
        created_at: Set(store.now().utc()),
    };
    store
        .transaction(async |transaction| {
            if Entity::find_by_id(id.0).one(transaction).await?.is_some() {
                return Ok(Err(ChangeError::IdTaken(id)));
            }
            let app = App::from(row.insert(transaction).await?);
            let entry = Entry::new(store, author, Action::AppCreated, id);
            entry.write_with(transaction, json!({ "name": name, "lead_scoring": lead_scoring })).await?;
            Ok(Ok(app))
        })
        .await?
}

/// Returns the apps, oldest first.
pub async fn list(store: &Store) -> Result<Vec<App>, StoreError> {
    let rows =
        store.read(async |db| Ok(Entity::find().order_by_asc(Column::CreatedAt).all(db).await?)).await?;
    Ok(rows.into_iter().map(App::from).collect())
}

pub async fn find(store: &Store, app: AppId) -> Result<Option<App>, StoreError> {
    store.read(async |db| Ok(Entity::find_by_id(app.0).one(db).await?.map(App::from))).await
}

#[derive(Clone, Copy)]
pub enum Change {
    RotateKey(KeyHash),
    /// Stores a key that works only after `CommitKey`.
    PrepareKey(KeyHash),
    CommitKey,
    /// Revoking also forgets a prepared key, which may have leaked with the other.
    Revoke,
    SetLeadScoring(bool),
    SetErasure(bool),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChangeError {
    #[error("there is no app {0}. `leadscore list-apps` shows the ids")]
    NoSuchApp(AppId),
    #[error("this app has no prepared key. Run `leadscore rotate-app-key {0} --prepare` first")]
    NoPreparedKey(AppId),
    #[error(
        "there is already an app {0}. Choose another id, or run `leadscore rotate-app-key {0}` for a new key"
    )]
    IdTaken(AppId),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub async fn change(store: &Store, author: &Author, app: AppId, change: Change) -> Result<App, ChangeError> {
    let apply = async |transaction: &_| {
        let Some(mut row) = Entity::find_by_id(app.0).lock_exclusive().one(transaction).await? else {
            return Ok(Err(ChangeError::NoSuchApp(app)));
        };
        let prepared = row.prepared_key_sha256.take();
        let action = match (change, prepared) {
            (Change::RotateKey(key), _) => {
                (row.key_sha256, row.active) = (key.0.into(), true);
                Action::AppKeyRotated
            }
            (Change::PrepareKey(key), _) => {
                row.prepared_key_sha256 = Some(key.0.into());
                Action::AppKeyPrepared
            }
            (Change::CommitKey, Some(key)) => {
                (row.key_sha256, row.active) = (key, true);
                Action::AppKeyCommitted
            }
            (Change::CommitKey, None) => return Ok(Err(ChangeError::NoPreparedKey(app))),
            (Change::Revoke, None) if !row.active => return Ok(Ok(row.into())),
            (Change::SetErasure(allowed), prepared) => {
                (row.erasure, row.prepared_key_sha256) = (allowed, prepared);
                Action::AppPermissionSet
            }
            (Change::Revoke, _) => {
                row.active = false;
                Action::AppKeyRevoked
            }
            (Change::SetLeadScoring(allowed), prepared) => {
                (row.lead_scoring, row.prepared_key_sha256) = (allowed, prepared);
                Action::AppPermissionSet
            }
        };
        let row = ActiveModel::from(row).reset_all().update(transaction).await?;
        let detail =
            json!({ "active": row.active, "lead_scoring": row.lead_scoring, "erasure": row.erasure });
        Entry::new(store, author, action, app).write_with(transaction, detail).await?;
        Ok(Ok(row.into()))
    };
    store.transaction(apply).await?
}

/// What a working key stands for at this moment.
#[derive(Clone, Copy, Debug)]
pub struct AppAccess {
    pub app_id: AppId,
    pub lead_scoring: bool,
    pub erasure: bool,
    pub active_profile: Option<i32>,
}

/// Looks many keys up in one round trip. A key that does not work is left out.
pub async fn authenticate(
    store: &Store,
    keys: impl IntoIterator<Item = KeyHash>,
) -> Result<HashMap<KeyHash, AppAccess>, StoreError> {
    let query = Entity::find()
        .select_only()
        .columns([Column::KeySha256, Column::Id, Column::LeadScoring, Column::Erasure])
        .expr(Expr::cust("(SELECT version FROM ai_profiles WHERE active)"))
        .filter(Column::KeySha256.is_in(keys.into_iter().map(|key| key.0.to_vec())))
        .filter(Expr::col(Column::Active))
        .into_tuple::<(Vec<u8>, Uuid, bool, bool, Option<i32>)>();
    let rows = store.read(async |db| Ok(query.all(db).await?)).await?;
    let entry = |(key, id, lead_scoring, erasure, active_profile): (Vec<u8>, _, _, _, _)| {
        Some((
            KeyHash(key.try_into().ok()?),
            AppAccess { app_id: AppId(id), lead_scoring, erasure, active_profile },
        ))
    };
    Ok(rows.into_iter().filter_map(entry).collect())
}
