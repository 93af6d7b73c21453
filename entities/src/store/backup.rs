//! Copying a SQLite database while it is in use, and checking a file for corruption.

use std::{
    fs::File,
    io,
    path::{self, Path, PathBuf},
};

use migration::Migrator;
use secrecy::SecretString;
use sqlx::{
    ConnectOptions, Connection,
    sqlite::{SqliteConnectOptions, SqliteJournalMode},
};

use super::target::{Target, sqlite_checks};
use crate::{ConnectError, Purpose};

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
    let source = Target::open_sqlite(url, Purpose::Command).await?.ok_or(BackupError::Postgres)?;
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
    let migrations =
        sqlx::query_scalar("SELECT count(*) FROM seaql_migrations").fetch_one(&mut connection).await;
    connection.close().await?;
    copied?;
    // The copy is still in SQLite's default mode, so this check leaves no -wal or -shm file behind.
    sqlite_checks::check_integrity(copy.path()).await?;
    // An older schema may be restored for an older release, which would never take the mark off.
    let is_current = migrations.is_ok_and(|count: i64| count >= Migrator::names().len() as i64);
    // A file remembers its journal mode, and `serve` does not set it.
    let options = SqliteConnectOptions::new().filename(copy_path).journal_mode(SqliteJournalMode::Wal);
    sqlite_checks::set_mark(&options, if is_current { sqlite_checks::BACKUP_MARK } else { 0 }).await?;

    let finish = || {
        copy.as_file().sync_all()?;
        let size = copy.persist_noclobber(&path)?.metadata()?.len();
        File::open(folder)?.sync_all().map(|()| size)
    };
    finish().map_err(cannot_write)
}

/// Reads a whole SQLite file, with no deadline. It does nothing on PostgreSQL.
pub async fn check_integrity(url: &SecretString) -> Result<(), ConnectError> {
    match Target::open_sqlite(url, Purpose::Command).await? {
        Some(options) => sqlite_checks::check_integrity(options.get_filename()).await,
        None => Ok(()),
    }
}
