//! The connection to the database, and the one place where its faults are handled.

mod batch;
mod clock;
mod error;
pub(crate) mod scrub;
mod target;

use std::{path::Path, sync::Arc, time::Duration};

pub(crate) use batch::BatchStatement;
pub use batch::MAX_BATCH_ROWS;
use chrono::{DateTime, Utc};
use domain::values::time::Timestamp;
pub use error::{ConnectError, StoreError};
use parking_lot::RwLock;
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, SqliteTransactionMode, Statement,
    TransactionOptions, TransactionTrait, Value,
};
use secrecy::SecretString;
use tokio::time::timeout;

use self::{
    clock::Clock,
    target::{Pools, Target},
};
use crate::schema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Gives up soon, so that a caller hears 503 within 5 s.
    Daemon { pool_size: u32 },
    /// Waits its turn beside a busy daemon.
    Command,
    /// The only one that may create a SQLite file, or open a database without the current schema.
    Migration,
}

impl Purpose {
    fn patience(self) -> Duration {
        match self {
            Self::Daemon { .. } => Duration::from_secs(4),
            Self::Command => Duration::from_secs(60),
            Self::Migration => Duration::from_hours(24),
        }
    }

    fn pool_size(self) -> u32 {
        match self {
            Self::Daemon { pool_size } => pool_size,
            Self::Command | Self::Migration => 2,
        }
    }
}

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    target: Target,
    purpose: Purpose,
    pools: RwLock<Arc<Pools>>,
    clock: Arc<Clock>,
}

impl Store {
    pub async fn connect(url: &SecretString, purpose: Purpose) -> Result<Self, ConnectError> {
        let target = Target::parse(url, purpose)?;
        target.probe().await?;
        let store = Self::new(target, purpose, Arc::default());
        store.sync_clock().await?;
        if purpose != Purpose::Migration {
            schema::require_current(&store).await?;
        }
        Ok(store)
    }

    fn new(target: Target, purpose: Purpose, clock: Arc<Clock>) -> Self {
        let pools = RwLock::new(Arc::new(target.open(purpose)));
        Self(Arc::new(Inner { target, purpose, pools, clock }))
    }

    /// A store of one connection, which no other work can hold up. It shares this one's clock.
    pub(crate) fn dedicated(&self) -> Self {
        Self::new(self.0.target.clone(), Purpose::Daemon { pool_size: 1 }, self.0.clock.clone())
    }

    /// The database's time.
    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// For rows that are ordered by their time: each call gives a later one.
    pub fn stamp(&self) -> Timestamp {
        self.0.clock.stamp()
    }

    /// Sets the clock by the database's. It is also the cheapest proof that the database answers.
    pub async fn sync_clock(&self) -> Result<(), StoreError> {
        self.read(async |db| {
            if self.backend() == DbBackend::Postgres {
                let row = db.query_one_raw(self.sql("SELECT clock_timestamp()", [])).await?;
                let time: DateTime<Utc> =
                    row.ok_or(StoreError::Undecodable("the time"))?.try_get_by_index(0)?;
                self.0.clock.set(time);
            } else {
                db.query_one_raw(self.sql("SELECT count(*) FROM sqlite_master", [])).await?;
                self.0.clock.set(Utc::now());
            }
            Ok(())
        })
        .await
    }

    /// The file, where the database is SQLite.
    pub fn file(&self) -> Option<&Path> {
        self.0.target.file()
    }

    /// Lets SQLite fold its write-ahead log into the file.
    pub async fn close(&self) {
        let pools = self.0.pools.read().clone();
        _ = timeout(Duration::from_secs(2), pools.close()).await;
    }

    pub(crate) fn backend(&self) -> DbBackend {
        if self.file().is_some() { DbBackend::Sqlite } else { DbBackend::Postgres }
    }

    pub(crate) fn sql(&self, sql: impl Into<String>, values: impl IntoIterator<Item = Value>) -> Statement {
        Statement::from_sql_and_values(self.backend(), sql, values)
    }

    pub(crate) async fn read<T>(
        &self,
        query: impl AsyncFnOnce(&DatabaseConnection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.guarded(async |pools| query(&pools.readers).await).await
    }

    /// For a single statement, which commits by itself.
    pub(crate) async fn write<T>(
        &self,
        statement: impl AsyncFnOnce(&DatabaseConnection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.guarded(async |pools| statement(&pools.writers).await).await
    }

    pub(crate) async fn transaction<T>(
        &self,
        work: impl AsyncFnOnce(&DatabaseTransaction) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.write(async |db| {
            // A SQLite transaction that reads first fails at its write, unless it took the write lock at its start.
            let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
            let options = TransactionOptions { sqlite_transaction_mode, ..Default::default() };
            let transaction = db.begin_with_options(options).await?;
            let value = work(&transaction).await?;
            transaction.commit().await?;
            Ok(value)
        })
        .await
    }

    async fn guarded<T>(
        &self,
        work: impl AsyncFnOnce(&Pools) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let pools = self.0.pools.read().clone();
        let result =
            timeout(self.0.purpose.patience(), work(&pools)).await.unwrap_or(Err(StoreError::TimedOut));
        if self.backend() == DbBackend::Postgres && result.as_ref().is_err_and(StoreError::is_transient) {
            self.replace(&pools);
        }
        result
    }

    /// When one connection hangs or breaks, the others most likely have too, and a hung one never gives its place back.
    /// So the whole pool is left behind, and its connections close as their users give up.
    fn replace(&self, failed: &Arc<Pools>) {
        let mut current = self.0.pools.write();
        if Arc::ptr_eq(&current, failed) {
            *current = Arc::new(self.0.target.open(self.0.purpose));
        }
    }
}
