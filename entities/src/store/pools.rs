//! The connection pools, and when a PostgreSQL pool is replaced.
//!
//! A connection that hangs never returns to its pool, so only a new pool gets past it. But a commit that waits for a
//! standby looks the same from here, and its backend stays even if we hang up. So a replaced pool is *retired*, and no
//! other is replaced until the heartbeat has seen that the server no longer works for it. That bounds a node's
//! backends to two pools and the heartbeat's connection.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use sea_orm::DatabaseConnection;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Database, Executor, PgConnection, Postgres, Sqlite, pool::PoolOptions,
};
use tokio::time::{Instant, sleep_until};
use uuid::Uuid;

use super::{Purpose, StoreError, target::Target};

/// Sessions stay read-only after a failover or a changed default, so they have to be replaced, but not in a storm.
const READ_ONLY_RECONNECT: Duration = Duration::from_secs(3);
/// How long all work pauses after a connection has failed. The pause is up to twice this, at random.
const RECONNECT_BACKOFF: Duration = Duration::from_millis(100);

/// On PostgreSQL the two are one pool. SQLite has one writer at a time, and a queue for a single connection is fairer
/// and quicker than its busy handler's sleeps.
pub struct Pools {
    pub readers: DatabaseConnection,
    pub writers: DatabaseConnection,
    /// Each PostgreSQL session holds a shared advisory lock with this key, by which the heartbeat finds its backend.
    tag: i32,
    opened_at: Instant,
}

impl Pools {
    pub async fn close(&self) {
        _ = self.readers.close_by_ref().await;
        _ = self.writers.close_by_ref().await;
    }

    fn open(target: &Target, purpose: Purpose) -> Self {
        let tag = (Uuid::new_v4().as_fields().0 >> 1).cast_signed();
        let (readers, writers) = match target {
            Target::Sqlite(options) => {
                let open = |size, options| pool::<Sqlite>(size, purpose).connect_lazy_with(options).into();
                let reader = (**options).clone();
                // A 12 MB cache holds a batch's pages. Checkpoints 32 MB apart copy a hot page once, not many times.
                let writer =
                    reader.clone().pragma("cache_size", "-12000").pragma("wal_autocheckpoint", "8000");
                (open((purpose.pool_size() - 1).max(1), reader), open(1, writer))
            }
            Target::Postgres(options) => {
                let setup =
                    format!("{}; SELECT pg_advisory_lock_shared({tag}, 0)", session_settings(purpose));
                let pool = pool::<Postgres>(purpose.pool_size(), purpose)
                    .after_connect(move |connection, _| {
                        let setup = AssertSqlSafe(setup.clone());
                        Box::pin(async move { connection.execute(setup).await.map(drop) })
                    })
                    .connect_lazy_with((**options).clone());
                (pool.clone().into(), pool.into())
            }
        };
        Self { readers, writers, tag, opened_at: Instant::now() }
    }
}

fn pool<Db: Database>(size: u32, purpose: Purpose) -> PoolOptions<Db> {
    PoolOptions::new().max_connections(size).acquire_timeout(purpose.timeout()).test_before_acquire(false)
}

fn session_settings(purpose: Purpose) -> String {
    // The server gives up too, so a frozen node cannot sit on row locks. A 202 has to be durable, so an inherited
    // `synchronous_commit = off` is overridden. Any stronger value is kept. Inherited limits on a session's or a
    // transaction's time would end a migration or an idle pool, and only PostgreSQL 17 knows the second.
    let timeout = purpose.database_timeout().as_millis();
    let mut settings = format!(
        "SET statement_timeout = {timeout}; SET lock_timeout = {timeout};
         SET idle_in_transaction_session_timeout = {timeout}; SET jit = off;
         SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('idle_session_timeout', 'transaction_timeout');
         SELECT set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)"
    );
    if let Purpose::Daemon { .. } = purpose {
        // A prepared statement keeps its plan. The queue tables are empty most of the time, so the plan would scan
        // them, and go on doing so when a backlog arrives. `plan_tests` shows it.
        settings += "; SET enable_seqscan = off";
    }
    settings
}

pub struct PoolManager {
    target: Target,
    purpose: Purpose,
    state: Mutex<State>,
}

struct State {
    current: Arc<Pools>,
    retired_tag: Option<i32>,
    paused_until: Option<Instant>,
}

impl PoolManager {
    pub(super) fn new(target: Target, purpose: Purpose) -> Self {
        let current = Arc::new(Pools::open(&target, purpose));
        Self { target, purpose, state: Mutex::new(State { current, retired_tag: None, paused_until: None }) }
    }

    pub(super) fn current(&self) -> Arc<Pools> {
        self.state.lock().current.clone()
    }

    pub(super) async fn after_backoff(&self) -> Arc<Pools> {
        let paused_until = self.state.lock().paused_until;
        if let Some(time) = paused_until.filter(|&time| time > Instant::now()) {
            sleep_until(time).await;
        }
        self.current()
    }

    pub(super) fn report_failure(&self, failed: &Arc<Pools>, error: &StoreError) {
        let mut state = self.state.lock();
        if self.target.file().is_some() || !Arc::ptr_eq(&state.current, failed) {
            return;
        }
        if let StoreError::Disconnected(_) = error {
            let jitter = RECONNECT_BACKOFF.mul_f64(rand::random());
            state.paused_until = Some(Instant::now() + RECONNECT_BACKOFF + jitter);
        }
        // When one connection hangs or breaks, the others most likely have too.
        let needs_new_connections = match error {
            StoreError::TimedOut | StoreError::Disconnected(_) => true,
            StoreError::ReadOnly => failed.opened_at.elapsed() > READ_ONLY_RECONNECT,
            _ => false,
        };
        if needs_new_connections && state.retired_tag.is_none() {
            state.current = Arc::new(Pools::open(&self.target, self.purpose));
            // Only a daemon has a heartbeat to clear this.
            state.retired_tag = matches!(self.purpose, Purpose::Daemon { .. }).then_some(failed.tag);
            let failed = failed.clone();
            tokio::spawn(async move { failed.close().await });
        }
    }

    pub fn retired_tag(&self) -> Option<i32> {
        self.state.lock().retired_tag
    }

    /// Allows the current pool to be replaced, if `tag` is still the retired one's.
    pub fn forget_retired(&self, tag: Option<i32>) {
        self.state.lock().retired_tag.take_if(|retired| Some(*retired) == tag);
    }

    /// A PostgreSQL connection outside the pool, which no other work can hold up.
    pub async fn connect_alone(&self) -> Result<PgConnection, StoreError> {
        let Target::Postgres(options) = &self.target else {
            return Err(StoreError::Unavailable("it is not PostgreSQL".into()));
        };
        let mut connection = options.connect().await?;
        connection.execute(AssertSqlSafe(session_settings(self.purpose))).await?;
        Ok(connection)
    }
}
