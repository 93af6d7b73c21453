//! `secure_delete` zeroes SQLite's pages, but their earlier versions stay in the write-ahead log until it is cut.

use std::time::Duration;

use sqlx::{ConnectOptions, Connection};
use tokio::time::sleep;

use super::{Store, StoreError, target::Target};

/// The cut holds the write lock while it waits for readers, so it waits briefly and often.
const WAIT: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_millis(200);
const TRIES: u32 = 30;

impl Store {
    pub(crate) async fn cut_write_ahead_log(&self) -> Result<(), StoreError> {
        let Target::Sqlite(options) = &self.0.target else { return Ok(()) };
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
}
