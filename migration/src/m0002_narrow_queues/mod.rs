//! Format 2: history is written once, live work is in narrow tables, and each rule set is stored once.

mod runs;

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

use crate::{Progress, ProgressCallback};

/// A snapshot stays in its row while it fits a page, which saves the TOAST table's rows and index. PostgreSQL's default
/// compression is several times slower than lz4, which not every build of it has. The two queue tables are vacuumed
/// by a count of dead rows, because a share of their few live rows would mean nothing.
const POSTGRES_STORAGE: &str = "ALTER TABLE runs ALTER COLUMN snapshot SET STORAGE MAIN;
ALTER TABLE live_runs SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off);
ALTER TABLE outbox SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off);
DO $$ BEGIN
    ALTER TABLE runs ALTER COLUMN snapshot SET COMPRESSION lz4;
    ALTER TABLE results ALTER COLUMN result SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$";

/// Format 1's statistics would be applied to the new indexes of the same names, which are planned well without any.
const SQLITE_STATISTICS: &str = "DROP TABLE IF EXISTS sqlite_stat1";

pub struct NarrowQueues(pub ProgressCallback);

impl MigrationName for NarrowQueues {
    fn name(&self) -> &str {
        "0002_narrow_queues"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for NarrowQueues {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let (db, backend) = (manager.get_connection(), manager.get_database_backend());
        db.execute_unprepared(include_str!("tables.sql")).await?;
        db.execute_unprepared(if backend == DbBackend::Postgres {
            POSTGRES_STORAGE
        } else {
            SQLITE_STATISTICS
        })
        .await?;
        let has_runs = runs::copy(db, &self.0).await? > 0;
        let steps = [
            ("copying results", copy_results(backend)),
            ("copying events and attempts", include_str!("copy.sql").into()),
            ("building indexes", include_str!("indexes.sql").into()),
        ];
        for (name, sql) in steps {
            if has_runs {
                self.0(Progress::Step(name));
            }
            db.execute_unprepared(&sql).await?;
        }
        if backend == DbBackend::Postgres && has_runs {
            db.execute_unprepared("ANALYZE rule_sets, runs, results, outbox, delivery_attempts").await?;
        }
        Ok(())
    }

    /// The caller runs all migrations in one transaction. A savepoint inside it would make SQLite keep a second copy
    /// of every page that changes.
    fn use_transaction(&self) -> Option<bool> {
        Some(false)
    }
}

fn copy_results(backend: DbBackend) -> String {
    // PostgreSQL's JSON operators refuse a document with U+0000 anywhere in it, so there the text is searched.
    let tokens = |kind: &str| match backend {
        DbBackend::Postgres => format!(
            r#"CASE WHEN result LIKE '%"ai_usage":{{%' THEN
            least(substring(result FROM '"{kind}_tokens":(\d+)')::numeric, 2147483647) END"#
        ),
        _ => format!(
            "CASE WHEN json_valid(result) THEN min(result ->> '$.ai_usage.{kind}_tokens', 2147483647) END"
        ),
    };
    format!(
        r#"INSERT INTO results (run_id, event_id, app_id, created_at, finished_at, status, degraded, error_code, result,
            event_body, ai_source, prompt_tokens, completion_tokens)
        SELECT old_runs.id, coalesce(events.id, old_runs.id), old_runs.app_id, old_runs.created_at, finished_at, status,
            degraded, error_code, result, coalesce(events.body, ''),
            CASE WHEN result LIKE '{{"scoring_mode":"hybrid"%' THEN 'called' END, {}, {}
        FROM old_runs LEFT JOIN events ON events.run_id = old_runs.id WHERE finished_at IS NOT NULL"#,
        tokens("prompt"),
        tokens("completion"),
    )
}
