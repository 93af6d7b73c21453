//! The privileges on tables that a daemon needs.
//!
//! A daemon may read and write every table unless this module says otherwise, and the tables are whatever the
//! migrations create. So a new table or statement needs no change here.

use std::collections::BTreeMap;

use migration::{Migrator, MigratorTraitSelf};
use sea_orm::DatabaseConnection;
use sqlx::{AssertSqlSafe, PgConnection, Row, sqlite::SqlitePoolOptions};
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

use crate::StoreError;

fn needed_on(table: &str) -> &'static str {
    match table {
        "seaql_migrations" => "SELECT",
        "audit_log" => "SELECT INSERT UPDATE",
        _ => "SELECT INSERT UPDATE DELETE",
    }
}

/// Returns the statements that grant `role` what it lacks. A table that does not exist is left out.
pub async fn missing_grants(connection: &mut PgConnection, role: &str) -> Result<Vec<String>, StoreError> {
    let needed: Vec<_> =
        tables().await?.iter().map(|table| format!("('{table}', '{}')", needed_on(table))).collect();
    let query = format!(
        "SELECT DISTINCT name FROM (VALUES {}) AS needed (name, privileges),
            unnest(string_to_array(privileges, ' ')) AS privilege
        WHERE NOT has_table_privilege(to_regclass(name), privilege) ORDER BY name",
        needed.join(", ")
    );
    let mut grants = BTreeMap::<_, Vec<String>>::new();
    for row in sqlx::raw_sql(AssertSqlSafe(query)).fetch_all(connection).await? {
        let table: String = row.try_get(0)?;
        grants.entry(needed_on(&table)).or_default().push(table);
    }
    let statement = |(privileges, tables): (&str, Vec<String>)| {
        format!("GRANT {} ON {} TO {role}", privileges.replace(' ', ", "), tables.join(", "))
    };
    Ok(grants.into_iter().map(statement).collect())
}

/// The server's own catalogue would also list the tables of any other program that shares the schema, so this builds
/// the schema in memory.
async fn tables() -> Result<Vec<String>, StoreError> {
    let pool = SqlitePoolOptions::new().max_connections(1).connect("sqlite::memory:").await?;
    let (migrator, memory) = (Migrator::new(drop), DatabaseConnection::from(pool.clone()));
    // The migrator's log lines would read as if the real database were being migrated.
    migrator.up(&memory, None).with_subscriber(NoSubscriber::new()).await?;
    let names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    let tables = sqlx::query_scalar(names).fetch_all(&pool).await?;
    pool.close().await;
    Ok(tables)
}
