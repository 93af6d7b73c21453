//! Leases, by which one node at a time sends an event.

use domain::values::{
    ids::{EventId, NodeId},
    time::Timestamp,
};
use sea_orm::{EntityTrait, QuerySelect, UpdateMany};
use uuid::Uuid;

use crate::{
    Store, StoreError,
    models::outbox::{Column, Entity},
    store::BatchStatement,
};

/// A released event is due from when its run ended, which keeps its place in its queue.
const RELEASE: &str = "UPDATE outbox SET lease = NULL, leased_by = NULL, due_at = created_at
    WHERE event_id IN_BATCH AND ((event_id, lease) IN (SELECT key, lease FROM batch)) IS TRUE";

/// The right to write the result of one attempt. A redelivery or a later claim takes it away, by changing the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub(crate) token: Uuid,
    pub(crate) holder: NodeId,
    pub until: Timestamp,
}

impl Lease {
    pub fn new(holder: NodeId, until: Timestamp) -> Self {
        Self { token: Uuid::new_v4(), holder, until }
    }

    /// The lease that an event is inserted with. Its token is the same however often the insert is tried.
    pub fn first(event: EventId, holder: NodeId, until: Timestamp) -> Self {
        Self { token: event.0, holder, until }
    }
}

/// Gives events back unsent, with their attempts unused.
pub async fn release(store: &Store, events: &[(EventId, Lease)]) -> Result<(), StoreError> {
    let update =
        BatchStatement::new(RELEASE, events, |(event, _)| event.0).column("lease", |(_, lease)| lease.token);
    store.write(async |db| update.run(db).await.map(drop)).await
}

/// Returns false if the event has been erased, has expired or has been delivered.
pub async fn is_unsent(store: &Store, event: EventId) -> Result<bool, StoreError> {
    let select = Entity::find_by_id(event.0).select_only().column(Column::EventId).into_tuple::<Uuid>();
    store.read(async |db| Ok(select.one(db).await?.is_some())).await
}

pub(crate) fn without_lease() -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::Lease, None::<Uuid>.into())
        .col_expr(Column::LeasedBy, None::<Uuid>.into())
}
