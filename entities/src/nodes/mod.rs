//! A daemon's heartbeat, and what it can see of the others.
//!
//! On PostgreSQL a node writes a heartbeat and holds a session advisory lock. SQLite serves one daemon, by a file
//! lock, so there every other node is dead.

pub(crate) mod file_lock;
mod heartbeat;

use std::{fs::File, sync::Arc, time::Duration};

use domain::values::{ids::NodeId, time::Timestamp};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, QueryFilter,
    QueryOrder, QuerySelect,
};
use tokio::{sync::Mutex, time::sleep};
use uuid::Uuid;

use self::heartbeat::Heartbeat;
use crate::{
    ConnectError, Store, StoreError, events,
    models::{live_run, node, outbox},
};

pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(500);

/// This node's membership of the cluster.
#[derive(Clone)]
pub struct Membership {
    node: NodeId,
    store: Store,
    proof: Arc<ProofOfLife>,
}

enum ProofOfLife {
    FileLock { _file: File },
    Heartbeat(Box<Mutex<Heartbeat>>),
}

pub enum Peers {
    /// This node has the database to itself, so these are dead.
    Predecessors(Vec<NodeId>),
    Observed(ClusterStatus),
}

/// One look at the other nodes.
#[derive(Clone, Debug)]
pub struct ClusterStatus {
    pub peers: Vec<PeerStatus>,
    pub database_uptime: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeerStatus {
    pub node: NodeId,
    /// The time is absent for a node that has live runs but no row.
    pub heartbeat: Option<Timestamp>,
    pub holds_lock: bool,
}

impl Membership {
    /// Joins under a new id.
    pub async fn join(store: &Store) -> Result<Self, ConnectError> {
        let node = NodeId(Uuid::now_v7());
        let proof = match store.file() {
            Some(database) => {
                let file = file_lock::acquire(database)?;
                let row = node::ActiveModel { id: Set(node.0), heartbeat_at: Set(store.now().utc()) };
                store
                    .write(async |db| Ok(node::Entity::insert(row).exec_without_returning(db).await?))
                    .await?;
                ProofOfLife::FileLock { _file: file }
            }
            None => ProofOfLife::Heartbeat(Mutex::new(Heartbeat::new(store.clone(), node)).into()),
        };
        let membership = Self { node, store: store.clone(), proof: Arc::new(proof) };
        membership.beat().await?;
        Ok(membership)
    }

    pub fn node(&self) -> NodeId {
        self.node
    }

    /// Shows that this node lives, sets its clock, and looks at the others.
    pub async fn beat(&self) -> Result<Peers, StoreError> {
        match &*self.proof {
            ProofOfLife::Heartbeat(heartbeat) => heartbeat.lock().await.beat().await.map(Peers::Observed),
            ProofOfLife::FileLock { .. } => {
                self.store.sync_clock().await?;
                self.predecessors().await.map(Peers::Predecessors)
            }
        }
    }

    /// Signs off, so that no peer has to wait for proof that this node is gone.
    pub async fn leave(&self) -> Result<(), StoreError> {
        if let ProofOfLife::Heartbeat(heartbeat) = &*self.proof {
            // A beat in flight would put the row back.
            drop(tokio::time::timeout(HEARTBEAT_INTERVAL, heartbeat.lock()).await);
        }
        remove(&self.store, self.node).await
    }

    async fn predecessors(&self) -> Result<Vec<NodeId>, StoreError> {
        let registered = node::Entity::find().select_only().column(node::Column::Id);
        let with_runs = live_run::Entity::find().select_only().column(live_run::Column::NodeId).distinct();
        let both = async |db: &_| -> Result<[Vec<Uuid>; 2], StoreError> {
            Ok([registered.into_tuple().all(db).await?, with_runs.into_tuple().all(db).await?])
        };
        let ids = self.store.read(both).await?.concat();
        Ok(ids.into_iter().map(NodeId).filter(|&node| node != self.node).collect())
    }
}

/// Makes the events that the node was sending due, and removes its row. If it lives after all, its next heartbeat
/// puts the row back.
pub async fn remove(store: &Store, node: NodeId) -> Result<(), StoreError> {
    let release = events::without_lease()
        .col_expr(outbox::Column::DueAt, store.now().utc().into())
        .filter(outbox::Column::LeasedBy.eq(node.0));
    store
        .transaction(async |transaction| {
            release.exec(transaction).await?;
            node::Entity::delete_by_id(node.0).exec(transaction).await?;
            Ok(())
        })
        .await
}

/// Fails if a daemon is using the database. On SQLite it returns the lock that keeps one from starting.
pub(crate) async fn exclude_daemons(
    store: &Store,
    transaction: &DatabaseTransaction,
) -> Result<Option<File>, ConnectError> {
    if let Some(database) = store.file() {
        return match file_lock::acquire(database) {
            Err(ConnectError::FileInUse(_)) => Err(ConnectError::DaemonRunning),
            lock => lock.map(Some),
        };
    }
    if is_any_alive(store, transaction).await? { Err(ConnectError::DaemonRunning) } else { Ok(None) }
}

async fn is_any_alive(store: &Store, transaction: &DatabaseTransaction) -> Result<bool, StoreError> {
    let heartbeats = async || -> Result<Vec<_>, StoreError> {
        let rows = node::Entity::find().order_by_asc(node::Column::Id).all(transaction).await?;
        Ok(rows.into_iter().map(|row| (row.id, row.heartbeat_at)).collect())
    };
    let before = heartbeats().await?;
    if before.is_empty() {
        return Ok(false);
    }
    // A node that is reconnecting holds no lock, so it is given time to show itself.
    sleep(HEARTBEAT_INTERVAL * 3).await;
    let lock_holders =
        "SELECT 1 FROM nodes WHERE NOT pg_try_advisory_xact_lock_shared(hashtextextended(id::text, 0))";
    let holds_lock = transaction.query_one_raw(store.sql(lock_holders, [])).await?.is_some();
    Ok(holds_lock || heartbeats().await?.iter().any(|heartbeat| !before.contains(heartbeat)))
}
