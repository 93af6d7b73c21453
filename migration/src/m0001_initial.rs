//! The first schema. One SQL text serves both databases, so they cannot drift apart.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

/// A request stays in its row while it fits a page, which saves the TOAST table's rows and index. PostgreSQL's default
/// compression is several times slower than lz4, which not every build of it has.
const REQUEST_STORAGE: &str = "ALTER TABLE run_requests ALTER COLUMN body SET STORAGE MAIN;
DO $$ BEGIN
    ALTER TABLE run_requests ALTER COLUMN body SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$";

/// Left to guess, SQLite takes an app for ten runs, and walks all of them in order of age whatever a listing asks for.
/// Each row gives an index's entries, and then how many share its first column, its first two, and so on.
const TYPICAL_RUNS: &str = "ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('runs', 'sqlite_autoindex_runs_2', '1000000 500000 1 1'),
    ('runs', 'runs_by_age', '1000000 500000 1 1'),
    ('runs', 'runs_by_account', '1000000 500000 50000 1'),
    ('runs', 'runs_by_subject', '1000000 500000 10 1'),
    ('runs', 'runs_degraded', '10000 5000 1 1'),
    ('runs', 'runs_failed', '1000 500 1 1'),
    ('runs', 'runs_live', '100 50 50');
ANALYZE sqlite_schema";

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
        let is_postgres = manager.get_database_backend() == DbBackend::Postgres;
        db.execute_unprepared(if is_postgres { REQUEST_STORAGE } else { TYPICAL_RUNS }).await.map(drop)
    }

    async fn down(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        manager.get_connection().execute_unprepared(include_str!("m0001_initial.down.sql")).await.map(drop)
    }

    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }
}
