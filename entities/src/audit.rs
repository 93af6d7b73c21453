//! Who changed what, and when. An entry commits with its change, and holds no secret and no customer's data.

use domain::values::{ids::AppId, time::Timestamp};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, DatabaseTransaction, DeriveActiveEnum, EntityTrait, EnumIter, QueryFilter,
    QueryOrder, QuerySelect, sea_query::OnConflict,
};
use serde_json::{Value, json};
use strum::Display;
use uuid::Uuid;

use crate::{
    Store, StoreError,
    models::audit_entry::{ActiveModel, Column, Entity, Model},
};

#[derive(Clone, Debug, PartialEq, Eq, Display)]
pub enum Author {
    /// A command, by the operating system's name for its user.
    #[strum(to_string = "cli:{0}")]
    Command(String),
    #[strum(to_string = "admin:{0}")]
    Admin(String),
    /// An app, over the API.
    #[strum(to_string = "app:{0}")]
    App(AppId),
    /// The daemon, as it deletes expired runs.
    #[strum(to_string = "retention")]
    Retention,
    #[strum(to_string = "signal")]
    Signal,
    /// Someone who has not logged in.
    #[strum(to_string = "anonymous")]
    Anonymous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, DeriveActiveEnum)]
#[strum(serialize_all = "snake_case")]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Action {
    AppCreated,
    AppKeyRotated,
    AppKeyPrepared,
    AppKeyCommitted,
    AppKeyRevoked,
    AppPermissionSet,
    AppDeleted,
    AiProfileCreated,
    AiProfileActivated,
    AiProfileDeactivated,
    EventsRedelivered,
    EventsExpired,
    RunsExported,
    SubjectErased,
    AccountErased,
    AppErased,
    AdminCreated,
    AdminPasswordSet,
    AdminDeleted,
    AdminLoggedIn,
    AdminLoginFailed,
    AdminLoggedOut,
}

pub(crate) struct Entry {
    id: Uuid,
    at: Timestamp,
    author: String,
    action: Action,
    subject: String,
}

impl Entry {
    pub fn new(store: &Store, author: &Author, action: Action, subject: impl ToString) -> Self {
        Self {
            id: Uuid::now_v7(),
            at: store.stamp(),
            author: author.to_string(),
            action,
            subject: subject.to_string(),
        }
    }

    pub async fn write(&self, transaction: &DatabaseTransaction) -> Result<(), StoreError> {
        self.write_with(transaction, json!({})).await
    }

    /// Writing an entry again replaces its detail, so work done in many commits can keep one running count.
    pub async fn write_with(
        &self,
        transaction: &DatabaseTransaction,
        detail: Value,
    ) -> Result<(), StoreError> {
        let row = ActiveModel {
            id: Set(self.id),
            at: Set(self.at.utc()),
            author: Set(self.author.clone()),
            action: Set(self.action),
            subject: Set(self.subject.clone()),
            detail: Set(detail.to_string()),
        };
        let replace_detail = OnConflict::column(Column::Id).update_column(Column::Detail).to_owned();
        Entity::insert(row).on_conflict(replace_detail).exec_without_returning(transaction).await?;
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct AuditedChange {
    pub at: Timestamp,
    pub author: String,
    pub action: Action,
    pub subject: String,
}

/// The latest changes of these kinds, newest first.
pub async fn latest(store: &Store, actions: &[Action], limit: u64) -> Result<Vec<AuditedChange>, StoreError> {
    let query = Entity::find()
        .filter(Column::Action.is_in(actions.iter().copied()))
        .order_by_desc(Column::At)
        .limit(limit);
    let rows = store.read(async |db| Ok(query.all(db).await?)).await?;
    let change = |row: Model| AuditedChange {
        at: row.at.into(),
        author: row.author,
        action: row.action,
        subject: row.subject,
    };
    Ok(rows.into_iter().map(change).collect())
}
