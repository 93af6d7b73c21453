//! Copying a SQLite database while it is in use, and checking a file for corruption.

use std::{
    fs::File,
    io,
    path::{self, Path, PathBuf},
};

use secrecy::SecretString;
use sqlx::{
    ConnectOptions, Connection,
    sqlite::{SqliteConnectOptions, SqliteJournalMode},
};

use super::target::{Target, Unsuitable};
use crate::{ConnectError, Purpose, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(
        "`backup` copies only SQLite. For PostgreSQL run `pg_dump --format=custom --file=FILE DATABASE`, and restore \
         into an empty database with `pg_restore --no-owner --dbname=DATABASE FILE`"
    )]
    Postgres,
    #[error("{} already exists. Choose a new name, or remove it first", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot copy the database, so there is no backup: {0}")]
    Copy(#[from] sqlx::Error),
    #[error(transparent)]
    Connect(#[from] ConnectError),
}

/// Writes the database as it was at one moment to a new file, and returns its size. Any version of the schema will do.
///
/// SQLite's own `.backup` starts again at each commit, so it never ends under load. `VACUUM INTO` reads one snapshot,
/// and does not hold writers up.
pub async fn create(url: &SecretString, destination: &Path) -> Result<u64, BackupError> {
    let Target::Sqlite(source) = Target::parse(url, Purpose::Command)? else {
        return Err(BackupError::Postgres);
    };
    let cannot_write = |cause| BackupError::Write { path: destination.into(), cause };
    let path = path::absolute(destination).map_err(cannot_write)?;
    // SQLite would apply a leftover log to the new file, and corrupt it.
    for suffix in ["", "-wal", "-journal"] {
        let mut name = destination.as_os_str().to_owned();
        name.push(suffix);
        if Path::new(&name).exists() {
            return Err(BackupError::Exists(name.into()));
        }
    }
    // The copy gets its name only when it is whole. Like any temporary file, it can be read only by its owner.
    let folder = path.parent().unwrap_or(&path);
    let copy =
        tempfile::Builder::new().prefix(".leadscore-backup-").tempfile_in(folder).map_err(cannot_write)?;
    let copy_path =
        copy.path().to_str().ok_or_else(|| cannot_write(io::Error::other("the path is not UTF-8")))?;

    let mut connection = source.connect().await?;
    let copied = sqlx::query("VACUUM INTO ?").bind(copy_path).execute(&mut connection).await;
    connection.close().await?;
    copied?;
    // A file remembers its journal mode, and `serve` does not set it.
    let options = SqliteConnectOptions::new().filename(copy_path).journal_mode(SqliteJournalMode::Wal);
    check_file(&options).await?;

    let finish = || {
        copy.as_file().sync_all()?;
        let size = copy.persist_noclobber(&path)?.metadata()?.len();
        File::open(folder)?.sync_all().map(|()| size)
    };
    finish().map_err(cannot_write)
}

/// Reads a whole SQLite file, with no deadline. It does nothing on PostgreSQL.
pub async fn check_integrity(url: &SecretString) -> Result<(), ConnectError> {
    match Target::parse(url, Purpose::Command)? {
        Target::Sqlite(options) => check_file(&options).await,
        Target::Postgres(_) => Ok(()),
    }
}

async fn check_file(options: &SqliteConnectOptions) -> Result<(), ConnectError> {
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
