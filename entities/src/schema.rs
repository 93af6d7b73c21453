//! Reading the schema's version, and the one way to change it.

use std::time::Duration;

pub use migration::Progress;
use migration::{ADDITIVE_SUFFIX, Migrator, MigratorTraitSelf};
use sea_orm::{ConnectionTrait, DbBackend};
use tokio::{select, sync::Notify, time::sleep};

use crate::{ConnectError, Store, StoreError, nodes};

const NOTICEABLE_WAIT: Duration = Duration::from_secs(1);

/// Applies what is missing in one transaction, and returns the names of those migrations. A second call waits for the
/// first, and then finds nothing to do.
pub async fn migrate(
    store: &Store,
    on_progress: impl Fn(Progress) + Clone + Send + Sync + 'static,
) -> Result<Vec<String>, ConnectError> {
    let (migrator, locked) = (Migrator::new(on_progress.clone()), Notify::new());
    // On SQLite this keeps a daemon from starting until the commit.
    let mut file_lock = None;
    let apply = store.transaction(async |transaction| {
        // On SQLite the transaction itself is the lock.
        if store.backend() == DbBackend::Postgres {
            transaction
                .execute_unprepared("SELECT pg_advisory_xact_lock(hashtext('leadscore migrate'))")
                .await?;
        }
        locked.notify_one();
        let applied = applied(store, transaction).await?;
        let pending = match pending(&applied) {
            Ok(pending) if !pending.is_empty() => pending,
            nothing_to_do => return Ok(nothing_to_do),
        };
        if !applied.is_empty() && !pending.iter().all(|name| name.ends_with(ADDITIVE_SUFFIX)) {
            match nodes::exclude_daemons(store, transaction).await {
                Ok(lock) => file_lock = lock,
                Err(error) => return Ok(Err(error)),
            }
        }
        migrator.up(transaction, None).await?;
        Ok(Ok(pending))
    });
    let report_wait = async {
        select! {
            () = locked.notified() => {}
            () = sleep(NOTICEABLE_WAIT) => on_progress(Progress::Step("waiting for another migration or writer")),
        }
    };
    tokio::join!(apply, report_wait).0?
}

pub(crate) async fn require_current(store: &Store) -> Result<(), ConnectError> {
    let applied = store.read(async |db| applied(store, db).await).await?;
    if applied.is_empty() {
        Err(ConnectError::SchemaMissing)
    } else if pending(&applied)?.is_empty() {
        Ok(())
    } else {
        Err(ConnectError::SchemaOlder)
    }
}

fn pending(applied: &[String]) -> Result<Vec<String>, ConnectError> {
    let known = Migrator::names();
    match applied.iter().find(|name| !known.contains(name) && !name.ends_with(ADDITIVE_SUFFIX)) {
        Some(unknown) => Err(ConnectError::SchemaUnknown(unknown.clone())),
        None => Ok(known.into_iter().filter(|name| !applied.contains(name)).collect()),
    }
}

/// The migrator's own readers either create its table or hide an unknown version in an error's text.
async fn applied(store: &Store, db: &impl ConnectionTrait) -> Result<Vec<String>, StoreError> {
    let has_table = match store.backend() {
        DbBackend::Sqlite => "SELECT 1 FROM sqlite_master WHERE name = 'seaql_migrations'",
        _ => "SELECT 1 FROM pg_class WHERE relname = 'seaql_migrations' AND pg_table_is_visible(oid)",
    };
    if db.query_one_raw(store.sql(has_table, [])).await?.is_none() {
        return Ok(Vec::new());
    }
    let rows = db.query_all_raw(store.sql("SELECT version FROM seaql_migrations", [])).await?;
    rows.iter().map(|row| Ok(row.try_get("", "version")?)).collect()
}
