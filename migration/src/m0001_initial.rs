//! The first schema. One SQL text serves both databases, so they cannot drift apart.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

/// A request stays in its row while it fits a page, which saves the TOAST table's rows and index. PostgreSQL's default
/// compression is several times slower than lz4, which not every build of it has.
const REQUEST_STORAGE: &str = "ALTER TABLE run_requests ALTER COLUMN body SET STORAGE MAIN;
DO $$ BEGIN
    ALTER TABLE run_requests ALTER COLUMN body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$";

pub struct Initial;

impl MigrationName for Initial {
    fn name(&self) -> &str {
        "0001_initial"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Initial {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        db.execute_unprepared(include_str!("m0001_initial.up.sql")).await?;
        if manager.get_database_backend() == DbBackend::Postgres {
            db.execute_unprepared(REQUEST_STORAGE).await?;
        }
        Ok(())
    }

    async fn down(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        manager.get_connection().execute_unprepared(include_str!("m0001_initial.down.sql")).await.map(drop)
    }

    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }
}
