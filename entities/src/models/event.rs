use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "events")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub run_id: Uuid,
    pub app_id: Uuid,
    pub created_at: DateTimeUtc,
    pub due_at: Option<DateTimeUtc>,
    pub lease: Option<Uuid>,
    pub leased_by: Option<Uuid>,
    pub attempts: i32,
    pub redeliveries: i32,
    pub protocol: String,
    pub state: String,
    pub last_error: Option<String>,
    pub body: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
