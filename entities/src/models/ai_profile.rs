use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "ai_profiles")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub version: i32,
    pub provider: String,
    pub model: String,
    pub base_url: Option<String>,
    pub timeout_ms: i64,
    pub options: String,
    pub active: bool,
    pub created_at: DateTimeUtc,
    pub created_by: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
