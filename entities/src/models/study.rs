//! A study, from its opening to its findings.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "studies")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub app_id: Uuid,
    pub request_id: Uuid,
    pub created_at: DateTimeUtc,
    pub started_at: Option<DateTimeUtc>,
    /// This outlives the lease, because it decides whose turn is next.
    pub leased_at: Option<DateTimeUtc>,
    pub finished_at: Option<DateTimeUtc>,
    pub lease: Option<Uuid>,
    pub leased_by: Option<Uuid>,
    pub stored_bytes: i64,
    pub lead_count: i32,
    pub attempts: i32,
    pub judge_after_hours: i32,
    pub account_id: String,
    pub status: Status,
    pub error_code: Option<String>,
    pub fingerprint: Vec<u8>,
    pub scoring_config: Option<String>,
    pub findings: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Status {
    Open,
    Pending,
    Running,
    Completed,
    Failed,
    /// No caller sees the study any more, and its row goes with the last of its leads.
    Deleted,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
