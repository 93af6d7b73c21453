//! Database faults, sorted by what the caller can do about them.
//!
//! They keep the driver's message and drop the error itself, whose `Debug` holds row data.

use std::path::PathBuf;

use sea_orm::{ConnAcquireErr, DbErr, RuntimeErr};

use super::Unsuitable;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The database answered with an error of its own, such as a full disk or a lock that it could not get.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("the database is read-only")]
    ReadOnly,
    #[error("the database is unavailable: {0}")]
    Disconnected(String),
    #[error("the database did not answer in time")]
    TimedOut,
    /// The data is at fault, so trying again will not help.
    #[error("the database refused a row: {0}")]
    Refused(String),
    #[error("the database holds a value that cannot be read: {0}")]
    Undecodable(&'static str),
    /// Our own code panicked while it prepared a row or read one.
    #[error("leadscore panicked on a row")]
    Panicked,
}

impl StoreError {
    /// Returns true if the same work may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::ReadOnly) || self.may_have_committed()
    }

    /// Returns true if no answer came, so that a write may have happened all the same.
    pub fn may_have_committed(&self) -> bool {
        matches!(self, Self::Disconnected(_) | Self::TimedOut)
    }

    fn of(error: &sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(error) => Self::of_answer(error.as_ref()),
            sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_) => Self::Undecodable("a column"),
            sqlx::Error::PoolTimedOut => Self::TimedOut,
            other => Self::Disconnected(other.to_string()),
        }
    }

    fn of_answer(error: &dyn sqlx::error::DatabaseError) -> Self {
        let (code, message) = (error.code().unwrap_or_default(), error.message().into());
        if error.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
            // The low byte of an extended result code: READONLY, and then TOOBIG, CONSTRAINT and MISMATCH.
            return match code.parse().map(|code: u32| code & 0xff) {
                Ok(8) => Self::ReadOnly,
                Ok(18..=20) => Self::Refused(message),
                _ => Self::Unavailable(message),
            };
        }
        let is_one_of = |prefixes: &[&str]| prefixes.iter().any(|prefix| code.starts_with(prefix));
        if code == "25006" {
            Self::ReadOnly
        } else if is_one_of(&["22", "23", "54", "P0"]) {
            // Bad data, a broken constraint, an exceeded limit or a trigger's exception.
            Self::Refused(message)
        } else if is_one_of(&["08", "28", "3D", "53300", "55000", "57P"]) {
            // The server ended the session, or would not begin one.
            Self::Disconnected(message)
        } else {
            Self::Unavailable(message)
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::of(&error)
    }
}

impl From<DbErr> for StoreError {
    fn from(error: DbErr) -> Self {
        match &error {
            DbErr::Conn(RuntimeErr::SqlxError(cause))
            | DbErr::Exec(RuntimeErr::SqlxError(cause))
            | DbErr::Query(RuntimeErr::SqlxError(cause)) => Self::of(cause),
            DbErr::ConnectionAcquire(ConnAcquireErr::Timeout) => Self::TimedOut,
            DbErr::ConnectionAcquire(cause) => Self::Disconnected(cause.to_string()),
            DbErr::Type(_) | DbErr::TryIntoErr { .. } => Self::Undecodable("a column"),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("AI_PLATFORM_DATABASE_URL is malformed. Check its options, and percent-encode the password")]
    MalformedUrl,
    #[error("there is no database at {}. Run `leadscore migrate`, or set AI_PLATFORM_DATABASE_URL", .0.display())]
    NoFile(PathBuf),
    #[error("{0}. Check AI_PLATFORM_DATABASE_URL, and that the database can be reached")]
    Store(StoreError),
    #[error(transparent)]
    Unsuitable(#[from] Unsuitable),
    #[error(
        "a leadscore daemon is still using the database, and could not work after this migration. Stop every daemon, \
         then run `leadscore migrate` again"
    )]
    DaemonRunning,
    #[error("the database has no leadscore schema. Run `leadscore migrate`")]
    SchemaMissing,
    #[error("the database schema is older than this leadscore. Run `leadscore migrate`")]
    SchemaOlder,
    #[error(
        "the database schema has the unknown migration {0:?}. Use the leadscore that wrote it, or a newer one"
    )]
    SchemaUnknown(String),
    #[error(
        "another leadscore daemon is already serving {}. A SQLite file serves one: stop the other, or use PostgreSQL",
        .0.display()
    )]
    FileInUse(PathBuf),
    #[error("cannot lock {}: {cause}. The daemon must be able to write to that folder", path.display())]
    CannotLock { path: PathBuf, cause: std::io::Error },
}

impl From<StoreError> for ConnectError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}
