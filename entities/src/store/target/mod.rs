//! How each database is opened. Every option here differs from the driver's default for a reason.

mod postgres_checks;
mod postgres_url;
mod privileges;
pub(super) mod sqlite_checks;
mod tunnel;
mod unsuitable;

use std::{
    fs::File,
    os::unix::fs::OpenOptionsExt,
    path::{self, Path},
    time::Duration,
};

use domain::values::endpoint::Environment;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    ConnectOptions, Connection,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tokio::time::timeout;

use self::postgres_url::PostgresUrl;
pub use self::unsuitable::Unsuitable;
use super::{ConnectError, Purpose, StoreError};

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Target {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

/// What an operator should be told about a database URL.
pub struct DatabaseInfo {
    /// Which database it is, without the password.
    pub name: String,
    pub warnings: Vec<String>,
}

impl DatabaseInfo {
    /// Reads the URL, and does not connect.
    pub fn of(url: &SecretString, environment: Environment) -> Result<Self, ConnectError> {
        let url = url.expose_secret();
        if !is_sqlite(url) {
            let PostgresUrl { name, warnings, .. } = PostgresUrl::parse(url, environment)?;
            return Ok(Self { name, warnings });
        }
        let options = sqlite_options(url)?;
        let file = path::absolute(options.get_filename()).unwrap_or_else(|_| options.get_filename().into());
        Ok(Self { name: format!("SQLite file {}", file.display()), warnings: Vec::new() })
    }
}

fn is_sqlite(url: &str) -> bool {
    url.starts_with("sqlite:")
}

fn sqlite_options(url: &str) -> Result<SqliteConnectOptions, ConnectError> {
    url.parse().map_err(|_| ConnectError::MalformedUrl)
}

impl Target {
    pub async fn open(
        url: &SecretString,
        environment: Environment,
        purpose: Purpose,
    ) -> Result<Self, ConnectError> {
        if let Some(options) = Self::open_sqlite(url, purpose).await? {
            return Ok(Self::Sqlite(options.into()));
        }
        let PostgresUrl { options, tunnel, .. } = PostgresUrl::parse(url.expose_secret(), environment)?;
        Ok(Self::Postgres(Box::new(match tunnel {
            Some(tunnel) => tunnel.open(options)?,
            None => options,
        })))
    }

    /// Returns `None` for a URL of PostgreSQL.
    pub async fn open_sqlite(
        url: &SecretString,
        purpose: Purpose,
    ) -> Result<Option<SqliteConnectOptions>, ConnectError> {
        let url = url.expose_secret();
        if !is_sqlite(url) {
            return Ok(None);
        }
        let mut options = sqlite_options(url)?;
        if purpose == Purpose::Migration {
            // The file will hold customers' chats, and SQLite would let every user read it. Its log gets the same mode.
            // If it exists or cannot be made, SQLite's own answer is the one that counts.
            _ = File::options().write(true).create_new(true).mode(0o600).open(options.get_filename());
            // The file remembers this, so nothing else has to write to it just to open it.
            options = options.create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
        } else if !options.get_filename().exists() {
            return Err(ConnectError::NoFile(options.get_filename().into()));
        }
        let options = options
            .synchronous(SqliteSynchronous::Full)
            .foreign_keys(true)
            .pragma("secure_delete", "ON")
            // A migration's temporary data is as large as the database.
            .pragma("temp_store", if purpose == Purpose::Migration { "FILE" } else { "MEMORY" })
            .busy_timeout(purpose.database_timeout())
            .disable_statement_logging();
        sqlite_checks::check_log(&options).await?;
        Ok(Some(options))
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Sqlite(options) => Some(options.get_filename()),
            Self::Postgres(_) => None,
        }
    }

    /// Connects without a pool, and checks the server. A pool would keep trying, and then report only a timeout.
    pub async fn probe(&self, purpose: Purpose) -> Result<(), ConnectError> {
        let check = async {
            match self {
                Self::Sqlite(options) => {
                    let opened = async { options.connect().await?.close().await };
                    Ok(opened.await.map_err(StoreError::from)?)
                }
                Self::Postgres(options) => postgres_checks::check(options, purpose).await,
            }
        };
        timeout(PROBE_TIMEOUT, check).await.map_err(|_| StoreError::TimedOut)?
    }
}
