//! The schema on a real database: up, down, and each constraint.

use std::collections::BTreeMap;

use kit::TestDatabase;
use sea_orm::{DbErr, TransactionTrait};

use crate::{Migrator, MigratorTraitSelf};

async fn migrate(database: &TestDatabase) -> Result<(), DbErr> {
    let transaction = database.connect().await.begin().await?;
    Migrator::new(drop).up(&transaction, None).await?;
    transaction.commit().await
}

const TIME: &str = "'2026-09-30T08:00:00+00:00'";

/// Columns, with their values as SQL.
type Changes<'a> = &'a [(&'a str, &'a str)];

/// A migrated database that holds one good row in each table.
struct Schema(TestDatabase);

impl Schema {
    async fn create() -> Self {
        let schema = Self(TestDatabase::create().await);
        migrate(&schema.0).await.unwrap();
        for table in ["apps", "ai_profiles", "rule_sets", "runs", "results", "outbox", "delivery_attempts"] {
            schema.0.execute(&schema.insert(table, 1, &[])).await;
        }
        schema
    }

    fn id(&self, number: u8) -> String {
        self.0.id(&format!("00000000-0000-0000-0000-0000000000{number:02x}"))
    }

    fn bytes(&self, byte: u8, length: usize) -> String {
        let hex = format!("{byte:02x}").repeat(length);
        if self.0.is_postgres() { format!("'\\x{hex}'") } else { format!("x'{hex}'") }
    }

    /// Inserts the good row `number` of a table, with some columns changed.
    fn insert(&self, table: &str, number: u8, changes: Changes) -> String {
        let (own, first, hash, version) =
            (&self.id(number), &self.id(1), &self.bytes(number, 32), number.to_string());
        #[rustfmt::skip]
        let good: Changes = match table {
            "apps" => &[
                ("id", own), ("name", "'crm'"), ("key_sha256", hash), ("active", "true"), ("lead_scoring", "true"),
                ("created_at", TIME),
            ],
            "ai_profiles" => &[
                ("version", &version), ("provider", "'aihub'"), ("model", "'m'"), ("timeout_ms", "1"),
                ("options", "'{}'"), ("active", if number == 1 { "true" } else { "false" }), ("created_at", TIME),
                ("created_by", "'test'"),
            ],
            "rule_sets" => &[("id", own), ("app_id", first), ("account_id", "'42'"), ("body", "'{}'")],
            "runs" => &[
                ("id", own), ("app_id", first), ("request_id", own), ("rule_set_id", first), ("created_at", TIME),
                ("account_id", "'42'"), ("subject_ref", "'L-1'"), ("scoring_config_version", "'v1'"),
                ("fingerprint", hash), ("protocol", "'notification'"), ("priority", "'normal'"), ("snapshot", "'{}'"),
            ],
            "results" => &[
                ("run_id", own), ("event_id", own), ("app_id", first), ("created_at", TIME), ("finished_at", TIME),
                ("status", "'completed'"), ("result", "'{}'"), ("degraded", "false"), ("event_body", "'{}'"),
            ],
            "outbox" => &[
                ("event_id", own), ("run_id", own), ("app_id", first), ("created_at", TIME), ("due_at", TIME),
                ("account_id", "'42'"), ("protocol", "'notification'"), ("priority", "'normal'"), ("state", "'pending'"),
            ],
            _ => &[("event_id", own), ("started_at", TIME), ("redelivery", "0"), ("number", "1"), ("duration_ms", "1")],
        };
        let row: BTreeMap<_, _> = good.iter().chain(changes).copied().collect();
        let (columns, values): (Vec<_>, Vec<_>) = row.into_iter().unzip();
        format!("INSERT INTO {table} ({}) VALUES ({})", columns.join(", "), values.join(", "))
    }

    async fn accepts(&self, table: &str, number: u8, changes: Changes<'_>) {
        self.0.execute(&self.insert(table, number, changes)).await;
    }

    /// Row 2 is refused with each of these changes, and then accepted without: so the change was the reason.
    async fn refuses(&self, table: &str, bad_rows: &[Changes<'_>]) {
        for changes in bad_rows {
            let Err(error) = self.0.try_execute(&self.insert(table, 2, changes)).await else {
                panic!("{table} took a row with {changes:?}");
            };
            assert!(error.to_lowercase().contains("constraint"), "{table} with {changes:?}: {error}");
        }
        self.accepts(table, 2, &[]).await;
    }
}

#[tokio::test]
async fn format_1_goes_up_down_and_up_again() {
    let (database, migrator) = (TestDatabase::create().await, Migrator::new(drop));
    let connection = database.connect().await;
    migrator.up(&connection, Some(1)).await.unwrap();
    let tables = database.tables().await;
    assert_eq!(database.rows("SELECT version FROM seaql_migrations").await[0]["version"], "0001_initial");

    migrator.down(&connection, None).await.unwrap();
    assert_eq!(database.tables().await, ["seaql_migrations"]);
    assert_eq!(database.count("seaql_migrations").await, 0);

    migrator.up(&connection, Some(1)).await.unwrap();
    assert_eq!(database.tables().await, tables);
}

#[tokio::test]
async fn a_migration_that_fails_halfway_leaves_nothing_behind() {
    let database = TestDatabase::create().await;
    database.execute("CREATE TABLE outbox (theirs text)").await;

    migrate(&database).await.unwrap_err();

    assert!(!database.tables().await.contains(&"apps".to_owned()));
}

#[tokio::test]
async fn an_app_has_a_key_hash_of_its_own() {
    let schema = Schema::create().await;
    let (taken, short) = (schema.bytes(1, 32), schema.bytes(2, 31));

    let bad_rows: [Changes; _] =
        [&[("key_sha256", &taken)], &[("key_sha256", &short)], &[("prepared_key_sha256", &short)]];
    schema.refuses("apps", &bad_rows).await;
}

#[tokio::test]
async fn profiles_are_whole_and_at_most_one_is_active() {
    let schema = Schema::create().await;

    let bad_rows: [Changes; _] = [
        &[("active", "true")],
        &[("version", "1")],
        &[("version", "0")],
        &[("timeout_ms", "0")],
        &[("provider", "'other'"), ("base_url", "'https://ai.example'")],
        &[("provider", "'openai-compatible'")],
        &[("base_url", "'https://ai.example'")],
    ];
    schema.refuses("ai_profiles", &bad_rows).await;
    schema.accepts("ai_profiles", 3, &[]).await;
}

#[tokio::test]
async fn a_request_id_is_used_once_in_each_account_of_each_app() {
    let schema = Schema::create().await;
    let (taken, other_app) = (schema.id(1), schema.id(2));

    schema.refuses("runs", &[&[("request_id", &taken)]]).await;

    schema.accepts("apps", 2, &[]).await;
    schema.accepts("runs", 3, &[("request_id", &taken), ("account_id", "'43'")]).await;
    schema.accepts("runs", 4, &[("request_id", &taken), ("app_id", &other_app)]).await;
}

#[tokio::test]
async fn a_run_has_one_result_in_a_valid_state() {
    let schema = Schema::create().await;
    let (first, failed, error) = (schema.id(1), ("status", "'failed'"), ("error_code", "'internal_error'"));
    let (no_result, not_degraded) = (("result", "NULL"), ("degraded", "NULL"));

    let bad_rows: [Changes; _] = [
        &[("run_id", &first)],
        &[("event_id", &first)],
        &[("status", "'pending'")],
        &[("finished_at", "NULL")],
        &[no_result],
        &[not_degraded],
        &[error],
        &[failed, no_result, not_degraded],
        &[failed, error, no_result],
        &[failed, error, not_degraded],
    ];
    schema.refuses("results", &bad_rows).await;
    schema.accepts("results", 3, &[failed, error, no_result, not_degraded]).await;
}

#[tokio::test]
async fn a_run_refers_to_what_exists_and_keeps_it() {
    let schema = Schema::create().await;
    let (unknown, short) = (schema.id(9), schema.bytes(2, 31));

    let bad_rows: [Changes; _] =
        [&[("rule_set_id", &unknown)], &[("ai_profile_version", "9")], &[("fingerprint", &short)]];
    schema.refuses("runs", &bad_rows).await;
    schema.refuses("rule_sets", &[&[("app_id", &unknown)]]).await;
    for table in ["apps", "rule_sets"] {
        schema.0.try_execute(&format!("DELETE FROM {table}")).await.unwrap_err();
    }
}

#[tokio::test]
async fn an_undelivered_event_is_in_a_valid_state() {
    let schema = Schema::create().await;
    let first = schema.id(1);

    let bad_rows: [Changes; _] = [
        &[("event_id", &first)],
        &[("state", "'delivered'"), ("due_at", "NULL")],
        &[("due_at", "NULL")],
        &[("state", "'dead'")],
        &[("attempts", "-1")],
        &[("lease", &first)],
        &[("leased_by", &first)],
        &[("state", "'dead'"), ("due_at", "NULL"), ("lease", &first), ("leased_by", &first)],
    ];
    schema.refuses("outbox", &bad_rows).await;
    schema.refuses("delivery_attempts", &[&[("event_id", &first)]]).await;
}

#[tokio::test]
async fn a_new_protocol_needs_no_migration() {
    let schema = Schema::create().await;
    for table in ["runs", "outbox"] {
        schema.accepts(table, 2, &[("protocol", "'another'")]).await;
    }
}
