//! What was admitted. A row is never updated.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "runs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub app_id: Uuid,
    pub request_id: Uuid,
    pub rule_set_id: Uuid,
    pub created_at: DateTimeUtc,
    pub ai_profile_version: Option<i32>,
    pub account_id: String,
    pub subject_ref: String,
    pub scoring_config_version: String,
    pub fingerprint: Vec<u8>,
    pub protocol: String,
    pub priority: String,
    pub snapshot: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::rule_set::Entity",
        from = "Column::RuleSetId",
        to = "super::rule_set::Column::Id"
    )]
    RuleSet,
    #[sea_orm(
        belongs_to = "super::ai_profile::Entity",
        from = "Column::AiProfileVersion",
        to = "super::ai_profile::Column::Version"
    )]
    AiProfile,
    #[sea_orm(has_one = "super::live_run::Entity")]
    LiveRun,
    #[sea_orm(has_one = "super::result::Entity")]
    Result,
}

impl ActiveModelBehavior for ActiveModel {}
