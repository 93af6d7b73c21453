//! The schema on a real database: up, down, and each constraint.

use std::collections::BTreeMap;

use kit::TestDatabase;

use crate::{Migrator, MigratorTrait};

const TIME: &str = "'2026-09-30T08:00:00+00:00'";

/// Columns, with their values as SQL.
type Changes<'a> = &'a [(&'a str, &'a str)];

/// A migrated database that holds one good row in each table.
struct Schema(TestDatabase);

impl Schema {
    async fn create() -> Self {
        let schema = Self(TestDatabase::create().await);
        Migrator::up(&schema.0.connect().await, None).await.unwrap();
        for table in ["apps", "ai_profiles", "runs", "run_requests", "events", "delivery_attempts"] {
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
            "runs" => &[
                ("id", own), ("app_id", first), ("request_id", own), ("node_id", first), ("created_at", TIME),
                ("account_id", "'42'"), ("subject_ref", "'L-1'"), ("scoring_config_version", "'v1'"),
                ("fingerprint", hash), ("protocol", "'notification'"), ("status", "'pending'"),
            ],
            "run_requests" => &[("run_id", own), ("body", "'{}'")],
            "events" => &[
                ("id", own), ("run_id", own), ("app_id", first), ("created_at", TIME), ("due_at", TIME),
                ("protocol", "'notification'"), ("state", "'pending'"), ("body", "'{}'"),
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
            assert!(error.contains("constraint"), "{table} with {changes:?}: {error}");
        }
        self.accepts(table, 2, &[]).await;
    }
}

#[tokio::test]
async fn it_goes_up_down_and_up_again() {
    let Schema(database) = Schema::create().await;
    let (connection, tables) = (database.connect().await, database.tables().await);
    assert_eq!(database.rows("SELECT version FROM seaql_migrations").await[0]["version"], "0001_initial");

    Migrator::down(&connection, None).await.unwrap();
    assert_eq!(database.tables().await, ["seaql_migrations"]);
    assert_eq!(database.count("seaql_migrations").await, 0);

    Migrator::up(&connection, None).await.unwrap();
    assert_eq!(database.tables().await, tables);
}

#[tokio::test]
async fn a_migration_that_fails_halfway_leaves_nothing_behind() {
    let database = TestDatabase::create().await;
    database.execute("CREATE TABLE events (theirs text)").await;

    Migrator::up(&database.connect().await, None).await.unwrap_err();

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
async fn a_run_is_in_a_valid_state() {
    let schema = Schema::create().await;
    let (completed, failed, finished) =
        (("status", "'completed'"), ("status", "'failed'"), ("finished_at", TIME));
    let (result, degraded, error) =
        (("result", "'{}'"), ("degraded", "false"), ("error_code", "'internal_error'"));

    let bad_rows: [Changes; _] = [
        &[("status", "'paused'")],
        &[finished],
        &[result],
        &[degraded],
        &[error],
        &[completed, result, degraded],
        &[completed, finished, degraded],
        &[completed, finished, result],
        &[completed, finished, result, degraded, error],
        &[failed, error],
        &[failed, finished],
        &[failed, finished, error, result],
        &[failed, finished, error, degraded],
    ];
    schema.refuses("runs", &bad_rows).await;
    schema.accepts("runs", 3, &[("status", "'running'")]).await;
    schema.accepts("runs", 4, &[completed, finished, result, degraded]).await;
    schema.accepts("runs", 5, &[failed, finished, error]).await;
}

#[tokio::test]
async fn a_run_refers_to_what_exists() {
    let schema = Schema::create().await;
    let (unknown, short) = (schema.id(9), schema.bytes(2, 31));

    let bad_rows: [Changes; _] = [
        &[("app_id", &unknown)],
        &[("ai_profile_version", "9")],
        &[("protocol", "'other'")],
        &[("fingerprint", &short)],
    ];
    schema.refuses("runs", &bad_rows).await;
    schema.refuses("run_requests", &[&[("run_id", &unknown)], &[("run_id", &schema.id(1))]]).await;
}

#[tokio::test]
async fn a_run_has_one_event_in_a_valid_state() {
    let schema = Schema::create().await;
    let (first, unknown) = (schema.id(1), schema.id(9));
    schema.accepts("runs", 2, &[]).await;

    let bad_rows: [Changes; _] = [
        &[("run_id", &first)],
        &[("run_id", &unknown)],
        &[("state", "'lost'"), ("due_at", "NULL")],
        &[("due_at", "NULL")],
        &[("state", "'dead'")],
        &[("attempts", "-1")],
        &[("protocol", "'other'")],
        &[("lease", &first)],
        &[("leased_by", &first)],
        &[("state", "'delivered'"), ("due_at", "NULL"), ("lease", &first), ("leased_by", &first)],
    ];
    schema.refuses("events", &bad_rows).await;
    schema.refuses("delivery_attempts", &[&[("event_id", &unknown)], &[("event_id", &first)]]).await;
}

#[tokio::test]
async fn a_run_takes_its_request_event_and_attempts_with_it() {
    let Schema(database) = Schema::create().await;
    database.try_execute("DELETE FROM apps").await.unwrap_err();

    database.execute("DELETE FROM runs").await;

    for table in ["run_requests", "events", "delivery_attempts"] {
        assert_eq!(database.count(table).await, 0, "{table}");
    }
}
