//! How each database is opened. Every option here differs from the driver's default for a reason.

use std::{path::Path, time::Duration};

use sea_orm::DatabaseConnection;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Database, Executor, PgPool, Postgres, Sqlite,
    pool::PoolOptions,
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

/// On PostgreSQL the two are one pool. SQLite has one writer at a time, and a queue for a single connection is fairer
/// and quicker than its busy handler's sleeps.
pub struct Pools {
    pub readers: DatabaseConnection,
    pub writers: DatabaseConnection,
}

impl Pools {
    pub async fn close(&self) {
        _ = self.readers.close_by_ref().await;
        _ = self.writers.close_by_ref().await;
    }
}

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
            .pragma("temp_store", "MEMORY")
            .busy_timeout(purpose.patience() * 3 / 4)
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
    pub async fn probe(&self) -> Result<(), StoreError> {
        let visit = async {
            match self {
                Self::Sqlite(options) => options.connect().await?.close().await,
                Self::Postgres(options) => options.connect().await?.close().await,
            }
        };
        Ok(timeout(PROBE_TIMEOUT, visit).await.map_err(|_| StoreError::TimedOut)??)
    }

    pub fn open(&self, purpose: Purpose) -> Pools {
        match self {
            Self::Sqlite(options) => {
                let open = |size, options| pool::<Sqlite>(size, purpose).connect_lazy_with(options).into();
                let reader = (**options).clone();
                // A 12 MB cache holds a batch's pages. Checkpoints 32 MB apart copy a hot page once, not many times.
                let writer =
                    reader.clone().pragma("cache_size", "-12000").pragma("wal_autocheckpoint", "8000");
                Pools { readers: open((purpose.pool_size() - 1).max(1), reader), writers: open(1, writer) }
            }
            Self::Postgres(options) => {
                let pool = postgres_pool(options, purpose);
                Pools { readers: pool.clone().into(), writers: pool.into() }
            }
        }
    }
}

fn pool<Db: Database>(size: u32, purpose: Purpose) -> PoolOptions<Db> {
    PoolOptions::new()
        .max_connections(size)
        .acquire_timeout(purpose.patience())
        .test_before_acquire(false)
        // A node's advisory lock lasts only as long as its connection.
        .max_lifetime(None)
}

fn postgres_pool(options: &PgConnectOptions, purpose: Purpose) -> PgPool {
    // The server gives up when we do, so a frozen node cannot sit on row locks. A prepared statement keeps its plan,
    // and a table scan chosen while a table was small would stay as it grows.
    let patience = purpose.patience().as_millis();
    let session = format!(
        "SET statement_timeout = {patience}; SET lock_timeout = {patience};
         SET idle_in_transaction_session_timeout = {patience}; SET enable_seqscan = off; SET jit = off"
    );
    pool::<Postgres>(purpose.pool_size(), purpose)
        .after_connect(move |connection, _| {
            let session = AssertSqlSafe(session.clone());
            Box::pin(async move { connection.execute(session).await.map(drop) })
        })
        .connect_lazy_with(options.clone())
}
