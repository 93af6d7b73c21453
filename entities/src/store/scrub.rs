//! Clearing a SQLite file of what was deleted from it.
//!
//! `secure_delete` zeroes a deleted row, but not the copies that it left elsewhere: in the write-ahead log, and in the
//! unused part of a page that it was moved out of. Cutting the log ends the first, and only a rebuild the second.

use std::time::Duration;

use sqlx::{ConnectOptions, Connection, Executor, sqlite::SqliteConnectOptions};
use tokio::time::sleep;

use super::{Store, StoreError, target::Target};

/// A rebuild stops all other writes, for well under a second at this size.
const QUICK_REBUILD_BYTES: i64 = 32 << 20;
/// The cut holds the write lock while it waits for readers, so it waits briefly and often.
const WAIT: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_millis(200);
const TRIES: u32 = 30;

#[derive(Clone, Copy)]
pub(crate) enum Rebuild {
    Never,
    IfQuick,
    Always,
}

impl Store {
    pub(crate) async fn scrub(&self, rebuild: Rebuild) -> Result<(), StoreError> {
        let Target::Sqlite(options) = &self.0.target else { return Ok(()) };
        let is_wanted = match rebuild {
            Rebuild::Never => false,
            Rebuild::IfQuick => !self.is_slow_to_rebuild().await?,
            Rebuild::Always => true,
        };
        if is_wanted {
            // The copy is as large as the data, so it is not made in memory.
            let mut connection = options.clone().pragma("temp_store", "FILE").connect().await?;
            connection.execute("VACUUM").await?;
            connection.close().await?;
        }
        cut_write_ahead_log(options).await
    }

    /// Whether this is a SQLite file that only an operator may have rebuilt.
    pub async fn is_slow_to_rebuild(&self) -> Result<bool, StoreError> {
        let Target::Sqlite(options) = &self.0.target else { return Ok(false) };
        let mut connection = options.connect().await?;
        let used = "SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let bytes: i64 = sqlx::query_scalar(used).fetch_one(&mut connection).await?;
        connection.close().await?;
        Ok(bytes > QUICK_REBUILD_BYTES)
    }
}

async fn cut_write_ahead_log(options: &SqliteConnectOptions) -> Result<(), StoreError> {
    let mut connection = options.clone().busy_timeout(WAIT).connect().await?;
    for _ in 0..TRIES {
        let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
        let is_busy: bool = checkpoint.fetch_one(&mut connection).await?;
        if !is_busy {
            return Ok(connection.close().await?);
        }
        sleep(REST).await;
    }
    Err(StoreError::Unavailable("a reader keeps deleted text in the write-ahead log".into()))
}
