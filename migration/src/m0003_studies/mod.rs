//! Format 3 only adds to format 2, so it can be applied beside running nodes.

mod mask_contacts;

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

/// Each text runs on both databases, in this order.
const STEPS: &[&str] = &[include_str!("early_retries.sql"), include_str!("studies.sql")];

/// PostgreSQL's default compression would take most of an upload's time. Not every build of it has lz4.
const POSTGRES_STORAGE: &str = "DO $$ BEGIN
    ALTER TABLE study_leads ALTER COLUMN body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$";

pub struct Studies;

impl MigrationName for Studies {
    fn name(&self) -> &str {
        "0003_studies_additive"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Studies {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        for sql in STEPS {
            db.execute_unprepared(sql).await?;
        }
        if manager.get_database_backend() == DbBackend::Postgres {
            db.execute_unprepared(POSTGRES_STORAGE).await?;
        }
        db.execute_unprepared(&mask_contacts::sql(manager.get_database_backend())).await?;
        Ok(())
    }

    /// The caller runs all migrations in one transaction.
    fn use_transaction(&self) -> Option<bool> {
        Some(false)
    }
}
