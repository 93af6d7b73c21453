//! How a run ended, and the bytes of its event. A row is never updated.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "results")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub run_id: Uuid,
    pub event_id: Uuid,
    pub app_id: Uuid,
    pub created_at: DateTimeUtc,
    pub finished_at: DateTimeUtc,
    pub captured_at: Option<DateTimeUtc>,
    pub prompt_tokens: Option<i32>,
    pub completion_tokens: Option<i32>,
    pub degraded: Option<bool>,
    pub ai_source: Option<AiSource>,
    pub status: FinalStatus,
    pub error_code: Option<String>,
    pub reuse_key: Option<Vec<u8>>,
    pub event_body: String,
    pub result: Option<String>,
}

/// The two statuses that a run can end with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum FinalStatus {
    Completed,
    Failed,
}

/// Where a hybrid run's AI answer came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum AiSource {
    Called,
    Reused,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(belongs_to = "super::run::Entity", from = "Column::RunId", to = "super::run::Column::Id")]
    Run,
    #[sea_orm(
        belongs_to = "super::outbox::Entity",
        from = "Column::EventId",
        to = "super::outbox::Column::EventId"
    )]
    Outbox,
}

impl Related<super::run::Entity> for Entity {
    fn to() -> RelationDef {
        Relation::Run.def()
    }
}

impl ActiveModelBehavior for ActiveModel {}
