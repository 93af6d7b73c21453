//! The heartbeat on PostgreSQL: one statement, on the connection that holds this node's lock.
//!
//! Peers take a free lock as a sign of a crash, so that connection is kept even when it is slow. While its answer is
//! overdue, the heartbeat also goes through the pool, in case only that one connection hangs.

use std::time::Duration;

use chrono::{DateTime, Utc};
use domain::values::ids::NodeId;
use sqlx::{PgConnection, PgExecutor, Row, postgres::PgRow};
use tokio::{
    select,
    task::JoinHandle,
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{ClusterStatus, PeerStatus};
use crate::{Store, StoreError};

const OVERDUE: Duration = Duration::from_secs(4);
/// A hung connection is closed after this long. Peers have taken the node for dead by then, so its lock is no loss.
const GIVE_UP: Duration = Duration::from_secs(30);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// `$1` is this node, `$2` whether this session is the one to hold its lock, and `$3` the tag of the retired pool.
///
/// A heartbeat need not be durable, so it does not wait for a disk or a standby. A peer's lock can be shared only if
/// its owner is gone, and two observers do not get in each other's way. There is always at least one row.
const BEAT: &str = "
    WITH heartbeat AS (
        INSERT INTO nodes (id, heartbeat_at) VALUES ($1, clock_timestamp())
        ON CONFLICT (id) DO UPDATE SET heartbeat_at = excluded.heartbeat_at
    ), own AS MATERIALIZED (
        SELECT set_config('synchronous_commit', 'off', true), clock_timestamp() AS now,
            extract(epoch FROM now() - pg_postmaster_start_time())::bigint AS uptime,
            CASE WHEN $2 THEN pg_try_advisory_lock(hashtextextended($1::text, 0)) END AS took_lock,
            CASE WHEN $3::int IS NULL THEN false ELSE EXISTS (
                SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid)
                WHERE locktype = 'advisory' AND classid = $3::int::oid AND objsubid = 2 AND state <> 'idle'
            ) END AS retired_pool_is_busy
    ), peers AS (
        SELECT id, heartbeat_at, NOT pg_try_advisory_xact_lock_shared(hashtextextended(id::text, 0)) AS holds_lock
        FROM (SELECT id FROM nodes UNION SELECT node_id FROM live_runs) AS known
        LEFT JOIN nodes USING (id) WHERE id <> $1
    )
    SELECT * FROM own LEFT JOIN peers ON true";

pub struct Heartbeat {
    store: Store,
    node: NodeId,
    session: Option<LockSession>,
    in_flight: Option<(Instant, JoinHandle<SessionBeat>)>,
}

struct LockSession {
    connection: PgConnection,
    holds_lock: bool,
}

/// The session, unless it is of no more use, and what it saw.
type SessionBeat = (Option<LockSession>, Result<ClusterStatus, StoreError>);

impl Heartbeat {
    pub fn new(store: Store, node: NodeId) -> Self {
        Self { store, node, session: None, in_flight: None }
    }

    pub async fn beat(&mut self) -> Result<ClusterStatus, StoreError> {
        let (store, node) = (&self.store, self.node);
        let retired = store.pools().retired_tag();
        let (sent_at, task) = self.in_flight.get_or_insert_with(|| {
            (Instant::now(), tokio::spawn(beat_on_session(store.clone(), node, self.session.take())))
        });
        let through_pool = async {
            sleep_until(*sent_at + OVERDUE).await;
            store.write(async |db| send(store, db.get_postgres_connection_pool(), node, false).await).await
        };
        let status = select! {
            biased;
            done = task => {
                let status;
                (self.session, status) = done.unwrap_or((None, Err(StoreError::Panicked)));
                self.in_flight = None;
                status
            }
            answer = through_pool => answer.map(|(status, _)| status),
        };
        // If the heartbeat cannot get through either, the trouble is not a commit that waits.
        if status.as_ref().is_err_and(|error| !matches!(error, StoreError::Unavailable(_))) {
            store.pools().forget_retired(retired);
        }
        status
    }
}

async fn beat_on_session(store: Store, node: NodeId, session: Option<LockSession>) -> SessionBeat {
    let mut session = match session {
        Some(session) => session,
        None => match timeout(OVERDUE, store.pools().connect_alone()).await {
            Ok(Ok(connection)) => LockSession { connection, holds_lock: false },
            Ok(Err(error)) => return (None, Err(error)),
            Err(_) => return (None, Err(StoreError::TimedOut)),
        },
    };
    let sent = timeout(GIVE_UP, send(&store, &mut session.connection, node, !session.holds_lock)).await;
    match sent.unwrap_or(Err(StoreError::TimedOut)) {
        Ok((status, took_lock)) => {
            session.holds_lock |= took_lock;
            (Some(session), Ok(status))
        }
        Err(StoreError::ReadOnly) => {
            // Only a new session can find that the database takes writes again, or that another server does.
            sleep(RECONNECT_PAUSE).await;
            (None, Err(StoreError::ReadOnly))
        }
        Err(error) => ((!error.may_have_committed()).then_some(session), Err(error)),
    }
}

/// Returns what the statement saw, and whether it took this node's lock.
async fn send(
    store: &Store,
    connection: impl PgExecutor<'_>,
    node: NodeId,
    take_lock: bool,
) -> Result<(ClusterStatus, bool), StoreError> {
    let retired = store.pools().retired_tag();
    let rows = sqlx::query(BEAT).bind(node.0).bind(take_lock).bind(retired).fetch_all(connection).await?;
    let own = rows.first().ok_or(StoreError::Undecodable("the heartbeat"))?;
    store.set_clock(own.try_get("now")?);
    if !own.try_get::<bool, _>("retired_pool_is_busy")? {
        store.pools().forget_retired(retired);
    }
    let status = ClusterStatus {
        peers: rows.iter().filter_map(|row| read_peer(row).transpose()).collect::<Result<_, _>>()?,
        database_uptime: Duration::from_secs(own.try_get::<i64, _>("uptime")?.try_into().unwrap_or(0)),
    };
    Ok((status, own.try_get::<Option<bool>, _>("took_lock")? == Some(true)))
}

fn read_peer(row: &PgRow) -> Result<Option<PeerStatus>, sqlx::Error> {
    let Some(id) = row.try_get("id")? else { return Ok(None) };
    let heartbeat = row.try_get::<Option<DateTime<Utc>>, _>("heartbeat_at")?.map(Into::into);
    Ok(Some(PeerStatus { node: NodeId(id), heartbeat, holds_lock: row.try_get("holds_lock")? }))
}
