//! What is checked of a SQLite file before it is used.
//!
//! SQLite applies whatever `-wal` file lies beside a database, also that of the database which a restored backup has
//! replaced. The mix may even look sound. So a backup carries a mark until it is first opened, and a marked file can
//! have no log of its own. Any other file whose log has outlived its daemon is read through for corruption.
//!
//! These checks are read-only. Closing a writable connection would fold the log into the file for good.

use std::{path::Path, time::Duration};

use sqlx::{AssertSqlSafe, ConnectOptions, Connection, sqlite::SqliteConnectOptions};
use tokio::{pin, time::timeout};
use tracing::info;

use super::Unsuitable;
use crate::{ConnectError, StoreError, nodes::file_lock};

/// The `application_id` of a backup that has never been opened: "LSBK" in ASCII.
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
    match (is_marked(&file).await, has_log) {
        (true, true) => Err(Unsuitable::ForeignLog(log.into()).into()),
        (true, false) => match set_mark(options, 0).await.map_err(StoreError::from) {
            // A backup that cannot be written gets no log either.
            Ok(()) | Err(StoreError::ReadOnly) => Ok(()),
            Err(error) => Err(error.into()),
        },
        (false, true) => {
            let check = check_integrity(&file);
            pin!(check);
            if let Ok(checked) = timeout(NOTICEABLE_WAIT, &mut check).await {
                return checked;
            }
            info!("the SQLite file was not closed properly, and is being checked");
            check.await
        }
        (false, false) => Ok(()),
    }
}

/// An immutable connection reads the file alone, without its log.
async fn is_marked(file: &Path) -> bool {
    let options = SqliteConnectOptions::new().filename(file).read_only(true).immutable(true);
    let mark = async {
        let mut connection = options.disable_statement_logging().connect().await?;
        let mark = sqlx::query_scalar::<_, i32>("PRAGMA application_id").fetch_one(&mut connection).await;
        connection.close().await.and(mark)
    };
    mark.await.is_ok_and(|mark| mark == BACKUP_MARK)
}

pub async fn set_mark(options: &SqliteConnectOptions, mark: i32) -> Result<(), sqlx::Error> {
    let mut connection = options.connect().await?;
    let set = format!("PRAGMA application_id = {mark}; PRAGMA wal_checkpoint(TRUNCATE)");
    let done = sqlx::raw_sql(AssertSqlSafe(set)).execute(&mut connection).await;
    connection.close().await.and(done).map(drop)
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
