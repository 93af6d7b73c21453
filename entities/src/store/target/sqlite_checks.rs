//! What is checked of a SQLite file before it is used.
//!
//! SQLite applies whatever `-wal` file lies beside a database, also that of the database which a restored backup has
//! replaced. The mix may even look sound. So a file carries a mark in its header, by which its log is judged:
//!
//! - A backup has a fixed mark until it is first opened, and can have no log of its own.
//! - Each daemon gives the file a new mark, and notes it in the lock file. A file with another mark is not the one
//!   that the daemon's log belongs to.
//! - Any other file whose log has outlived its daemon is read through for corruption.
//!
//! These checks are read-only. Closing a writable connection would fold the log into the file for good.

use std::{io, path::Path, time::Duration};

use sqlx::{AssertSqlSafe, ConnectOptions, Connection, sqlite::SqliteConnectOptions};
use tokio::{pin, time::timeout};
use tracing::info;

use super::{Target, Unsuitable};
use crate::{ConnectError, Store, StoreError, nodes::file_lock};

/// A mark is SQLite's `application_id`. This one is "LSBK" in ASCII.
pub const BACKUP_MARK: i32 = 0x4c53_424b;
const NOTICEABLE_WAIT: Duration = Duration::from_secs(2);

pub async fn check_log(options: &SqliteConnectOptions) -> Result<(), ConnectError> {
    let Ok(file) = options.get_filename().canonicalize() else { return Ok(()) };
    if file_lock::is_held(&file) {
        return Ok(());
    }
    let mut log = file.clone().into_os_string();
    log.push("-wal");
    let has_log = Path::new(&log).metadata().is_ok_and(|log| log.len() > 0);
    let (mark, noted) = (read_mark(&file).await, file_lock::noted_mark(&file));
    let is_backup = mark == Some(BACKUP_MARK);
    let was_replaced = mark.zip(noted).is_some_and(|(mark, noted)| mark != noted);
    if has_log && (is_backup || was_replaced) {
        return Err(Unsuitable::ForeignLog(log.into()).into());
    } else if has_log {
        return check_integrity_aloud(&file).await;
    }
    // From here on, any log is this file's own. A file that cannot be written gets no log, so it may keep its marks.
    if was_replaced {
        _ = file_lock::note_mark(&file, None);
    }
    if is_backup {
        match set_mark(options, 0).await.map_err(StoreError::from) {
            Ok(()) | Err(StoreError::ReadOnly) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

impl Store {
    /// Gives a SQLite file a new mark. Only the daemon that holds the file's lock may call this.
    pub async fn mark_file(&self) -> Result<(), StoreError> {
        let Target::Sqlite(options) = &self.0.target else { return Ok(()) };
        let unavailable = |error: io::Error| StoreError::Unavailable(error.to_string());
        let file = options.get_filename().canonicalize().map_err(unavailable)?;
        let mark = rand::random_range(1..BACKUP_MARK);
        set_mark(options, mark).await?;
        // A long reader can keep the mark in the log, and then it must not be expected of the file.
        file_lock::note_mark(&file, read_mark(&file).await.filter(|&read| read == mark)).map_err(unavailable)
    }
}

/// An immutable connection reads the file alone, without its log.
async fn read_mark(file: &Path) -> Option<i32> {
    let options = SqliteConnectOptions::new().filename(file).read_only(true).immutable(true);
    let mut connection = options.disable_statement_logging().connect().await.ok()?;
    let mark = sqlx::query_scalar("PRAGMA application_id").fetch_one(&mut connection).await;
    connection.close().await.and(mark).ok()
}

pub async fn set_mark(options: &SqliteConnectOptions, mark: i32) -> Result<(), sqlx::Error> {
    let mut connection = options.connect().await?;
    // A full checkpoint waits for the queries in flight, which would otherwise keep the mark out of the file.
    let set = format!("PRAGMA application_id = {mark}; PRAGMA wal_checkpoint(FULL)");
    let done = sqlx::raw_sql(AssertSqlSafe(set)).execute(&mut connection).await;
    connection.close().await.and(done).map(drop)
}

async fn check_integrity_aloud(file: &Path) -> Result<(), ConnectError> {
    let check = check_integrity(file);
    pin!(check);
    if let Ok(checked) = timeout(NOTICEABLE_WAIT, &mut check).await {
        return checked;
    }
    info!("the SQLite file was not closed properly, and is being checked");
    check.await
}

/// Reads a whole file, with no deadline.
pub async fn check_integrity(file: &Path) -> Result<(), ConnectError> {
    let options = SqliteConnectOptions::new().filename(file).read_only(true).disable_statement_logging();
    let first_finding = async {
        let mut connection = options.connect().await?;
        let found =
            sqlx::query_scalar::<_, String>("PRAGMA integrity_check(1)").fetch_one(&mut connection).await;
        connection.close().await.and(found)
    };
    match first_finding.await {
        Ok(finding) if finding == "ok" => Ok(()),
        Ok(finding) => Err(Unsuitable::Corrupt(finding.replace('\n', " ")).into()),
        Err(sqlx::Error::Database(error)) if is_corruption(error.as_ref()) => {
            Err(Unsuitable::Corrupt(error.message().into()).into())
        }
        Err(error) => Err(StoreError::from(error).into()),
    }
}

/// Returns true for `SQLITE_CORRUPT` and `SQLITE_NOTADB`, which are in the low byte of an extended result code.
fn is_corruption(error: &dyn sqlx::error::DatabaseError) -> bool {
    error.code().and_then(|code| code.parse::<u32>().ok()).is_some_and(|code| matches!(code & 0xff, 11 | 26))
}
