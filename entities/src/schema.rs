//! Reading the schema's version, and the one way to change it.

use migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DbBackend};

use crate::{ConnectError, Store, StoreError};

/// Applies what is missing, and gives the names of those migrations.
pub async fn migrate(store: &Store) -> Result<Vec<String>, ConnectError> {
    let pending = pending(store).await?;
    store.write(async |db| Ok(Migrator::up(db, None).await?)).await?;
    Ok(pending)
}

pub(crate) async fn require_current(store: &Store) -> Result<(), ConnectError> {
    match pending(store).await?.len() {
        0 => Ok(()),
        count if count == Migrator::migrations().len() => Err(ConnectError::SchemaMissing),
        _ => Err(ConnectError::SchemaOlder),
    }
}

async fn pending(store: &Store) -> Result<Vec<String>, ConnectError> {
    let known: Vec<_> = Migrator::migrations().iter().map(|migration| migration.name().to_owned()).collect();
    let applied = applied(store).await?;
    match applied.iter().find(|name| !known.contains(name)) {
        Some(unknown) => Err(ConnectError::SchemaUnknown(unknown.clone())),
        None => Ok(known.into_iter().filter(|name| !applied.contains(name)).collect()),
    }
}

/// The migrator's own readers either create its table or hide an unknown version in an error's text.
async fn applied(store: &Store) -> Result<Vec<String>, StoreError> {
    let has_table = match store.backend() {
        DbBackend::Sqlite => "SELECT 1 FROM sqlite_master WHERE name = 'seaql_migrations'",
        _ => "SELECT 1 WHERE to_regclass('seaql_migrations') IS NOT NULL",
    };
    store
        .read(async |db| {
            if db.query_one_raw(store.sql(has_table, [])).await?.is_none() {
                return Ok(Vec::new());
            }
            let rows = db.query_all_raw(store.sql("SELECT version FROM seaql_migrations", [])).await?;
            rows.iter().map(|row| Ok(row.try_get_by_index(0)?)).collect()
        })
        .await
}
