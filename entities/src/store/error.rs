//! Database faults, sorted by what the caller can do about them.
//!
//! They keep the driver's message and drop the error itself, whose `Debug` holds row data.

use std::path::PathBuf;

use sea_orm::{DbErr, RuntimeErr};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// A write that ends this way may still have been committed.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    /// So may this.
    #[error("the database did not answer in time")]
    TimedOut,
    /// The data is at fault, so trying again will not help.
    #[error("the database refused a row: {0}")]
    Refused(String),
    #[error("the database holds a value that cannot be read: {0}")]
    Undecodable(&'static str),
}

impl StoreError {
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::TimedOut)
    }

    fn of(error: &sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(error) if blames_the_data(error.as_ref()) => {
                Self::Refused(error.message().into())
            }
            sqlx::Error::Database(error) => Self::Unavailable(error.message().into()),
            sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_) => Self::Undecodable("a column"),
            sqlx::Error::PoolTimedOut => Self::TimedOut,
            other => Self::Unavailable(other.to_string()),
        }
    }
}

fn blames_the_data(error: &dyn sqlx::error::DatabaseError) -> bool {
    let code = error.code().unwrap_or_default();
    if error.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
        // TOOBIG, CONSTRAINT and MISMATCH, in the low byte of an extended result code.
        code.parse().is_ok_and(|code: u32| matches!(code & 0xff, 18..=20))
    } else {
        // The SQLSTATE classes of bad data, a broken constraint, an exceeded limit and a trigger's exception.
        ["22", "23", "54", "P0"].iter().any(|class| code.starts_with(class))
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
            DbErr::ConnectionAcquire(_) => Self::TimedOut,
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
