//! A daemon's sign of life, and what it can see of the others.
//!
//! On PostgreSQL that is a heartbeat and a session advisory lock, on a connection of their own. SQLite serves one
//! daemon, by a file lock, so there every other node is dead.

use std::{
    fs::{File, TryLockError},
    path::Path,
    sync::Arc,
    time::Duration,
};

use chrono::{DateTime, Utc};
use domain::{
    liveness::{PeerStatus, Survey},
    values::ids::NodeId,
};
use sea_orm::{ConnectionTrait, DbErr, QueryResult};
use uuid::Uuid;

use crate::{ConnectError, Store, StoreError};

const HEARTBEAT: &str = "INSERT INTO nodes (id, heartbeat_at) VALUES ($1, $2)
    ON CONFLICT (id) DO UPDATE SET heartbeat_at = excluded.heartbeat_at";

/// Takes this node's lock unless its session has it, which is so after a reconnection.
const KEEP_LOCK: &str = "SELECT extract(epoch FROM now() - pg_postmaster_start_time())::bigint,
    CASE WHEN EXISTS (SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) THEN true
    ELSE pg_try_advisory_lock(hashtextextended($1::text, 0)) END";

/// A shared lock can be had only where the owner's is gone, and two observers do not get in each other's way.
const PEERS: &str =
    "SELECT id, heartbeat_at, NOT pg_try_advisory_xact_lock_shared(hashtextextended(id::text, 0))
    FROM (SELECT id FROM nodes UNION SELECT node_id FROM runs WHERE finished_at IS NULL) AS known
    LEFT JOIN nodes USING (id) WHERE id <> $1";

const PREDECESSORS: &str = "SELECT id, heartbeat_at, false
    FROM (SELECT id FROM nodes UNION SELECT node_id FROM runs WHERE finished_at IS NULL) AS known
    LEFT JOIN nodes USING (id) WHERE id <> $1";

#[derive(Clone)]
pub struct Presence {
    node: NodeId,
    store: Store,
    file_lock: Option<Arc<File>>,
}

pub enum Peers {
    /// This node has the database to itself, so these are dead.
    Predecessors(Vec<PeerStatus>),
    Watched(Survey),
}

impl Presence {
    /// Joins under a new id.
    pub async fn join(store: &Store) -> Result<Self, ConnectError> {
        let file_lock = store.file().map(lock_beside).transpose()?.map(Arc::new);
        let store = if file_lock.is_some() { store.clone() } else { store.dedicated() };
        let presence = Self { node: NodeId(Uuid::now_v7()), store, file_lock };
        presence.beat().await?;
        if presence.file_lock.is_some() {
            presence.write_heartbeat().await?;
        }
        Ok(presence)
    }

    pub fn node(&self) -> NodeId {
        self.node
    }

    /// Shows that this node lives, sets its clock, and looks at the others.
    pub async fn beat(&self) -> Result<Peers, StoreError> {
        let store = &self.store;
        store.sync_clock().await?;
        if self.file_lock.is_some() {
            return Ok(Peers::Predecessors(self.sightings(PREDECESSORS).await?));
        }
        let keep_lock = store.sql(KEEP_LOCK, [self.node.0.into()]);
        let row = store.write(async |db| Ok(db.query_one_raw(keep_lock).await?)).await?;
        let uptime: i64 = row.ok_or(StoreError::Undecodable("the uptime"))?.try_get_by_index(0)?;
        self.write_heartbeat().await?;
        let database_uptime = Duration::from_secs(uptime.try_into().unwrap_or(0));
        Ok(Peers::Watched(Survey { peers: self.sightings(PEERS).await?, database_uptime }))
    }

    /// Says goodbye, so that no peer has to wait for proof.
    pub async fn leave(&self) -> Result<(), StoreError> {
        forget(&self.store, self.node).await
    }

    async fn write_heartbeat(&self) -> Result<(), StoreError> {
        let upsert = self.store.sql(HEARTBEAT, [self.node.0.into(), self.store.now().utc().into()]);
        self.store.write(async |db| Ok(db.execute_raw(upsert).await.map(drop)?)).await
    }

    async fn sightings(&self, sql: &str) -> Result<Vec<PeerStatus>, StoreError> {
        let select = self.store.sql(sql, [self.node.0.into()]);
        self.store
            .read(async |db| {
                Ok(db.query_all_raw(select).await?.iter().map(sighting).collect::<Result<_, _>>()?)
            })
            .await
    }
}

fn sighting(row: &QueryResult) -> Result<PeerStatus, DbErr> {
    Ok(PeerStatus {
        node: NodeId(row.try_get_by_index(0)?),
        heartbeat: row.try_get_by_index::<Option<DateTime<Utc>>>(1)?.map(Into::into),
        holds_lock: row.try_get_by_index(2)?,
    })
}

/// The lock is on a file of its own: closing any handle to the database would drop SQLite's locks on it.
fn lock_beside(database: &Path) -> Result<File, ConnectError> {
    let cannot_lock = |cause| ConnectError::CannotLock { path: database.into(), cause };
    let path = database.canonicalize().map_err(cannot_lock)?.with_added_extension("lock");
    let file = File::create(path).map_err(cannot_lock)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(ConnectError::FileInUse(database.into())),
        Err(TryLockError::Error(cause)) => Err(cannot_lock(cause)),
    }
}

/// Makes the events that the node was sending due, and removes its row. If it lives after all, its next heartbeat
/// puts the row back.
pub async fn forget(store: &Store, node: NodeId) -> Result<(), StoreError> {
    let release = "UPDATE events SET lease = NULL, leased_by = NULL, due_at = $2
        WHERE state = 'pending' AND leased_by = $1";
    store
        .transaction(async |transaction| {
            transaction.execute_raw(store.sql(release, [node.0.into(), store.now().utc().into()])).await?;
            transaction.execute_raw(store.sql("DELETE FROM nodes WHERE id = $1", [node.0.into()])).await?;
            Ok(())
        })
        .await
}
