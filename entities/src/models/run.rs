use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "runs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub app_id: Uuid,
    pub request_id: Uuid,
    pub node_id: Uuid,
    pub created_at: DateTimeUtc,
    pub finished_at: Option<DateTimeUtc>,
    pub ai_profile_version: Option<i32>,
    pub account_id: String,
    pub subject_ref: String,
    pub scoring_config_version: String,
    pub fingerprint: Vec<u8>,
    pub protocol: String,
    pub status: String,
    pub degraded: Option<bool>,
    pub error_code: Option<String>,
    pub result: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
