//! Clearing a SQLite file of what was deleted from it.
//!
//! `secure_delete` zeroes a deleted row, but not the copies that it left elsewhere: in the write-ahead log, and in the
//! unused part of a page that it was moved out of. Truncating the log removes the first, and only a rebuild the second.

use std::time::Duration;

use sqlx::{ConnectOptions, Connection, Executor, sqlite::SqliteConnectOptions};
use tokio::time::sleep;

use super::{Store, StoreError, target::Target};

/// A rebuild stops all other writes, for well under a second at this size.
const QUICK_REBUILD_BYTES: i64 = 32 << 20;
/// Truncating holds the write lock while it waits for readers, so it waits briefly and often.
const WAIT: Duration = Duration::from_millis(100);
const PAUSE: Duration = Duration::from_millis(200);
const TRIES: u32 = 30;

/// The choice of when to rebuild a SQLite file from its remaining rows. Nothing else can write during a rebuild.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rebuild {
    Never,
    IfQuick,
    Always,
}

/// What a deletion may have left in the database's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remnants {
    None,
    /// The file is too large for [`Rebuild::IfQuick`], so its pages may keep parts of deleted rows.
    Fragments,
    /// A program that keeps reading the file, such as a backup, kept the write-ahead log from being truncated.
    InLog,
}

impl Store {
    pub(crate) async fn scrub(&self, rebuild: Rebuild) -> Result<Remnants, StoreError> {
        let Target::Sqlite(options) = &self.0.target else { return Ok(Remnants::None) };
        let mut remnants = Remnants::None;
        if rebuild != Rebuild::Never {
            // The copy is as large as the data, so it is not made in memory.
            let mut connection = options.clone().pragma("temp_store", "FILE").connect().await?;
            let used = "SELECT (page_count - freelist_count) * page_size
                FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
            let bytes: i64 = sqlx::query_scalar(used).fetch_one(&mut connection).await?;
            if rebuild == Rebuild::Always || bytes <= QUICK_REBUILD_BYTES {
                connection.execute("VACUUM").await?;
            } else {
                remnants = Remnants::Fragments;
            }
            connection.close().await?;
        }
        Ok(if truncate_write_ahead_log(options).await? { remnants } else { Remnants::InLog })
    }
}

/// Returns false if a reader prevented it.
async fn truncate_write_ahead_log(options: &SqliteConnectOptions) -> Result<bool, StoreError> {
    let mut connection = options.clone().busy_timeout(WAIT).connect().await?;
    for _ in 0..TRIES {
        let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
        let is_busy: bool = checkpoint.fetch_one(&mut connection).await?;
        if !is_busy {
            return Ok(connection.close().await.map(|()| true)?);
        }
        sleep(PAUSE).await;
    }
    Ok(false)
}
