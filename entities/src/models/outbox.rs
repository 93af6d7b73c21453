//! An event that has not been delivered.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "outbox")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub event_id: Uuid,
    pub run_id: Uuid,
    pub app_id: Uuid,
    pub created_at: DateTimeUtc,
    pub due_at: Option<DateTimeUtc>,
    pub lease: Option<Uuid>,
    pub leased_by: Option<Uuid>,
    pub attempts: i32,
    pub redeliveries: i32,
    pub account_id: String,
    pub protocol: String,
    pub priority: String,
    pub state: OutboxState,
    pub last_error: Option<String>,
    pub not_before: Option<DateTimeUtc>,
    pub brought_forward: bool,
}

/// A delivered event has no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum OutboxState {
    Pending,
    Dead,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::run::Entity", from = "Column::RunId", to = "super::run::Column::Id")]
    Run,
}

impl ActiveModelBehavior for ActiveModel {}
