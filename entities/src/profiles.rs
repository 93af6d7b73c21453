//! AI profiles: immutable, numbered, and at most one active.

use std::time::Duration;

use domain::{
    ai::{AiProfile, ProfileDraft, ProfileSpec},
    values::time::Timestamp,
};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbBackend,
    EntityTrait, QueryFilter, QueryOrder, QueryTrait, Select,
};

use crate::{
    Store, StoreError,
    audit::{Action, Author, Entry},
    models::{
        ai_profile::{ActiveModel, Column, Entity, Model},
        decode,
    },
};

#[derive(Clone, Debug)]
pub struct StoredProfile {
    pub profile: AiProfile,
    pub active: bool,
    pub created_at: Timestamp,
    pub created_by: String,
}

impl TryFrom<Model> for StoredProfile {
    type Error = StoreError;

    fn try_from(row: Model) -> Result<Self, StoreError> {
        let draft = ProfileDraft {
            provider: decode(&row.provider, "ai_profiles.provider")?,
            model: row.model,
            url: row.base_url,
            timeout: Duration::from_millis(row.timeout_ms.unsigned_abs()),
            options: serde_json::from_str(&row.options)
                .map_err(|_| StoreError::Undecodable("ai_profiles.options"))?,
        };
        let spec = draft.restore().map_err(|_| StoreError::Undecodable("an AI profile"))?;
        let profile = AiProfile { version: row.version, spec };
        Ok(Self {
            profile,
            active: row.active,
            created_at: row.created_at.into(),
            created_by: row.created_by,
        })
    }
}

/// Returns every version, the newest first.
pub async fn list(store: &Store) -> Result<Vec<StoredProfile>, StoreError> {
    let rows =
        store.read(async |db| Ok(Entity::find().order_by_desc(Column::Version).all(db).await?)).await?;
    rows.into_iter().map(TryInto::try_into).collect()
}

pub async fn find(store: &Store, version: i32) -> Result<Option<StoredProfile>, StoreError> {
    one(store, Entity::find_by_id(version)).await
}

pub async fn active(store: &Store) -> Result<Option<StoredProfile>, StoreError> {
    one(store, Entity::find().filter(Column::Active.eq(true))).await
}

async fn one(store: &Store, query: Select<Entity>) -> Result<Option<StoredProfile>, StoreError> {
    store.read(async |db| query.one(db).await?.map(TryInto::try_into).transpose()).await
}

pub async fn create(
    store: &Store,
    author: &Author,
    spec: &ProfileSpec,
    activate: bool,
) -> Result<StoredProfile, StoreError> {
    create_once(store, author, spec, activate, None).await
}

/// If this author has already made the same version since version `after`, returns that one and creates nothing. So a
/// form that is sent twice makes one version.
pub async fn create_once(
    store: &Store,
    author: &Author,
    spec: &ProfileSpec,
    activate: bool,
    after: Option<i32>,
) -> Result<StoredProfile, StoreError> {
    let options =
        serde_json::to_string(&spec.options).map_err(|error| StoreError::Refused(error.to_string()))?;
    changing(store, async |transaction| {
        if let Some(after) = after {
            let since = Entity::find().filter(Column::Version.gt(after));
            for row in since.filter(Column::CreatedBy.eq(author.to_string())).all(transaction).await? {
                let stored = StoredProfile::try_from(row)?;
                if stored.profile.spec == *spec && (stored.active || !activate) {
                    return Ok(stored);
                }
            }
        }
        let latest = Entity::find().order_by_desc(Column::Version).one(transaction).await?;
        let version = latest.map_or(1, |row| row.version + 1);
        let row = ActiveModel {
            version: Set(version),
            provider: Set(spec.provider.kind().to_string()),
            model: Set(spec.model.to_string()),
            base_url: Set(spec.provider.base_url().map(ToString::to_string)),
            timeout_ms: Set(spec.timeout.get().as_millis() as i64),
            options: Set(options),
            active: Set(false),
            created_at: Set(store.now().utc()),
            created_by: Set(author.to_string()),
        };
        let row = row.insert(transaction).await?;
        Entry::new(store, author, Action::AiProfileCreated, version).write(transaction).await?;
        if activate { make_active(store, transaction, author, row).await } else { row.try_into() }
    })
    .await
}

/// Returns `None` if there is no such version. Activating the active one changes nothing.
pub async fn activate(
    store: &Store,
    author: &Author,
    version: i32,
) -> Result<Option<StoredProfile>, StoreError> {
    changing(store, async |transaction| match Entity::find_by_id(version).one(transaction).await? {
        Some(row) if row.active => row.try_into().map(Some),
        Some(row) => make_active(store, transaction, author, row).await.map(Some),
        None => Ok(None),
    })
    .await
}

/// Returns the version that it deactivated. If `only` is given, any other version stays active.
pub async fn deactivate(
    store: &Store,
    author: &Author,
    only: Option<i32>,
) -> Result<Option<i32>, StoreError> {
    changing(store, async |transaction| {
        let version = clear_active(transaction, only).await?;
        if let Some(version) = version {
            Entry::new(store, author, Action::AiProfileDeactivated, version).write(transaction).await?;
        }
        Ok(version)
    })
    .await
}

async fn make_active(
    store: &Store,
    transaction: &DatabaseTransaction,
    author: &Author,
    row: Model,
) -> Result<StoredProfile, StoreError> {
    let previous = clear_active(transaction, None).await?;
    let row = ActiveModel { active: Set(true), ..row.into() }.update(transaction).await?;
    let entry = Entry::new(store, author, Action::AiProfileActivated, row.version);
    entry.write_with(transaction, serde_json::json!({ "previous": previous })).await?;
    row.try_into()
}

async fn clear_active(
    transaction: &DatabaseTransaction,
    only: Option<i32>,
) -> Result<Option<i32>, StoreError> {
    let update = Entity::update_many()
        .col_expr(Column::Active, false.into())
        .filter(Column::Active.eq(true))
        .apply_if(only, |update, version| update.filter(Column::Version.eq(version)));
    Ok(update.exec_with_returning(transaction).await?.first().map(|row| row.version))
}

/// Makes one change at a time, so that two cannot take the same number or both activate. Admission is not held up.
async fn changing<T>(
    store: &Store,
    work: impl AsyncFnOnce(&DatabaseTransaction) -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    store
        .transaction(async |transaction| {
            if store.backend() == DbBackend::Postgres {
                transaction.execute_unprepared("LOCK TABLE ai_profiles IN SHARE ROW EXCLUSIVE MODE").await?;
            }
            work(transaction).await
        })
        .await
}
