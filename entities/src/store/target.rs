//! How each database is opened. Every option here differs from the driver's default for a reason.

use std::{path::Path, time::Duration};

use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    ConnectOptions, Connection,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tokio::time::timeout;

use super::{ConnectError, Purpose, StoreError};

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Target {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

/// What the start and `doctor` say about the database in use.
pub struct DatabaseInfo;

/// Why a database that answers cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Unsuitable {}

impl Target {
    pub fn parse(url: &SecretString, purpose: Purpose) -> Result<Self, ConnectError> {
        // The driver's own error may quote the password.
        let url = url.expose_secret();
        if !url.starts_with("sqlite:") {
            let options: PgConnectOptions = url.parse().map_err(|_| ConnectError::MalformedUrl)?;
            let name = options.get_application_name().unwrap_or("leadscore").to_owned();
            return Ok(Self::Postgres(options.application_name(&name).disable_statement_logging().into()));
        }
        let mut options: SqliteConnectOptions = url.parse().map_err(|_| ConnectError::MalformedUrl)?;
        if purpose == Purpose::Migration {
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
        Ok(Self::Sqlite(options.into()))
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Sqlite(options) => Some(options.get_filename()),
            Self::Postgres(_) => None,
        }
    }

    /// Connects once. A pool would keep trying, and then report only that it had timed out.
    pub async fn probe(&self, _: Purpose) -> Result<(), ConnectError> {
        let visit = async {
            match self {
                Self::Sqlite(options) => options.connect().await?.close().await,
                Self::Postgres(options) => options.connect().await?.close().await,
            }
        };
        Ok(timeout(PROBE_TIMEOUT, visit)
            .await
            .map_err(|_| StoreError::TimedOut)?
            .map_err(StoreError::from)?)
    }
}
