//! The connection to the database, and the one place where its faults are handled.

pub mod backup;
mod batch;
mod clock;
mod durability;
mod error;
mod pools;
mod probe;
pub(crate) mod scrub;
mod target;

use std::{path::Path, sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use domain::values::{endpoint::Environment, time::Timestamp};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, SqliteTransactionMode, Statement,
    TransactionOptions, TransactionTrait, Value,
};
use secrecy::SecretString;
use tokio::time::timeout;

pub(crate) use self::{batch::BatchStatement, pools::PoolManager};
pub use self::{
    batch::MAX_BATCH_ROWS,
    error::{ConnectError, StoreError},
    target::{DatabaseInfo, Unsuitable},
};
use self::{clock::Clock, pools::Pools, probe::WriteProbe, target::Target};
use crate::{runs::known_rule_sets::KnownRuleSets, schema};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A daemon gives up soon, so that a caller hears 503 within 5 s.
    Daemon { pool_size: u32 },
    /// A command waits its turn beside a busy daemon.
    Command,
    /// Only a migration may create a SQLite file, or open a database without the current schema.
    Migration,
}

impl Purpose {
    /// How long one call to the store may take.
    fn timeout(self) -> Duration {
        match self {
            Self::Daemon { .. } => Duration::from_secs(4),
            Self::Command => Duration::from_secs(60),
            Self::Migration => Duration::from_hours(24),
        }
    }

    /// The database gives up a little sooner than we do. Its error then tells us that nothing was committed.
    fn database_timeout(self) -> Duration {
        self.timeout() * 7 / 8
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
    pools: PoolManager,
    clock: Clock,
    write_probe: WriteProbe,
    known_rule_sets: KnownRuleSets,
}

impl Store {
    /// Connects as strictly as in production.
    pub async fn connect(url: &SecretString, purpose: Purpose) -> Result<Self, ConnectError> {
        Self::connect_in(Environment::Production, url, purpose).await
    }

    pub async fn connect_in(
        environment: Environment,
        url: &SecretString,
        purpose: Purpose,
    ) -> Result<Self, ConnectError> {
        let target = Target::open(url, environment, purpose).await?;
        target.probe(purpose).await?;
        let pools = PoolManager::new(target.clone(), purpose);
        let (clock, write_probe, known_rule_sets) = Default::default();
        let store = Self(Arc::new(Inner { target, purpose, pools, clock, write_probe, known_rule_sets }));
        store.sync_clock().await?;
        if purpose != Purpose::Migration {
            schema::require_current(&store).await?;
        }
        Ok(store)
    }

    /// The database's time.
    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// Returns a later time on each call, for rows that are ordered by their time.
    pub fn stamp(&self) -> Timestamp {
        self.0.clock.stamp()
    }

    /// Sets the clock by the database's.
    pub(crate) async fn sync_clock(&self) -> Result<(), StoreError> {
        self.read(async |db| {
            if self.backend() == DbBackend::Postgres {
                let row = db.query_one_raw(self.sql("SELECT clock_timestamp() AS now", [])).await?;
                self.set_clock(row.ok_or(StoreError::Undecodable("the time"))?.try_get("", "now")?);
            } else {
                db.query_one_raw(self.sql("SELECT count(*) FROM sqlite_master", [])).await?;
                self.set_clock(Utc::now());
            }
            Ok(())
        })
        .await
    }

    pub(crate) fn set_clock(&self, time: DateTime<Utc>) {
        self.0.clock.set(time);
    }

    /// The file, where the database is SQLite.
    pub fn file(&self) -> Option<&Path> {
        self.0.target.file()
    }

    /// Lets SQLite fold its write-ahead log into the file.
    pub async fn close(&self) {
        _ = timeout(Duration::from_secs(2), self.0.pools.current().close()).await;
    }

    /// Copies SQLite's write-ahead log into the file, beside the writer. Call this after a large write. Otherwise the
    /// writer does it once the log is long, and every commit waits meanwhile. It also does so if this fails.
    pub(crate) async fn checkpoint(&self) {
        if self.backend() == DbBackend::Sqlite {
            _ = self
                .read(async |db| Ok(db.execute_unprepared("PRAGMA wal_checkpoint(PASSIVE)").await?))
                .await;
        }
    }

    /// How long to wait for something in the database before its caller has to be told.
    pub(crate) fn patience(&self) -> Duration {
        self.0.purpose.database_timeout()
    }

    pub(crate) fn pools(&self) -> &PoolManager {
        &self.0.pools
    }

    pub(crate) fn known_rule_sets(&self) -> &KnownRuleSets {
        &self.0.known_rule_sets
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
        self.with_timeout(async |pools| query(&pools.readers).await).await
    }

    /// Runs a single statement, which commits by itself.
    pub(crate) async fn write<T>(
        &self,
        statement: impl AsyncFnOnce(&DatabaseConnection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.with_timeout(async |pools| statement(&pools.writers).await).await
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

    async fn with_timeout<T>(
        &self,
        work: impl AsyncFnOnce(&Pools) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut used = None;
        let attempt = async { work(used.insert(self.0.pools.after_backoff().await)).await };
        let result = timeout(self.0.purpose.timeout(), attempt).await.unwrap_or(Err(StoreError::TimedOut));
        if let (Err(error), Some(pools)) = (&result, used) {
            self.0.pools.report_failure(&pools, error);
        }
        result
    }
}
