//! Waiting for the inserts of runs that the database has begun and not ended.
//!
//! No query sees the rows of such an insert, although it may commit minutes later, as when it waits for a standby.

use std::time::Duration;

use sea_orm::{DatabaseConnection, DbBackend};
use tokio::time::{Instant, sleep};

use crate::{Store, StoreError};

/// A transaction that writes `runs` holds this lock until its commit can be seen. Any role may read `pg_locks`.
const WRITERS: &str = "SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'runs'::regclass AND mode = 'RowExclusiveLock' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const MAX_PAUSE: Duration = Duration::from_millis(250);

/// Returns once every insert that was under way at the call has committed or failed. It holds up no new one.
pub async fn wait_for_inserts(store: &Store) -> Result<(), StoreError> {
    if store.backend() == DbBackend::Sqlite {
        // SQLite has one writer at a time, so it is enough to have been that writer.
        return store.transaction(async |_| Ok(())).await;
    }
    let writers = async |db: &DatabaseConnection| -> Result<Vec<String>, StoreError> {
        Ok(sqlx::query_scalar(WRITERS).fetch_all(db.get_postgres_connection_pool()).await?)
    };
    let (give_up_at, mut pause) = (Instant::now() + store.patience(), FIRST_PAUSE);
    let mut awaited = store.read(writers).await?;
    while !awaited.is_empty() {
        if Instant::now() > give_up_at {
            return Err(StoreError::Unavailable("a commit of new runs is stalled".into()));
        }
        sleep(pause).await;
        pause = (pause * 2).min(MAX_PAUSE);
        let current = store.read(writers).await?;
        awaited.retain(|writer| current.contains(writer));
    }
    Ok(())
}
