use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, DeriveEntityModel)]
#[sea_orm(table_name = "admin_login_attempts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub counter: Vec<u8>,
    pub attempts: i32,
    pub expires_at: DateTimeUtc,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
