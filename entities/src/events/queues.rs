//! Finding which accounts have events to send, without reading their backlogs.

use chrono::{DateTime, Utc};
use domain::{
    run::Priority,
    values::{ids::AppId, time::Timestamp},
    webhook::Protocol,
};

use crate::{MAX_BATCH_ROWS, Store, StoreError, store::BatchStatement};

/// Steps from one account to the next in the index, so it costs the same however long each backlog is.
const FIRST_DUE: &str = "SELECT * FROM (
    WITH RECURSIVE accounts (app_id, protocol, account_id) AS (
        SELECT key, protocol, (SELECT min(account_id) FROM outbox
            WHERE app_id = batch.key AND protocol = batch.protocol AND due_at IS NOT NULL)
        FROM batch
        UNION ALL
        SELECT app_id, protocol, (SELECT min(account_id) FROM outbox
            WHERE app_id = accounts.app_id AND protocol = accounts.protocol AND due_at IS NOT NULL
                AND account_id > accounts.account_id)
        FROM accounts WHERE account_id IS NOT NULL
    ), priorities (priority) AS (VALUES ('normal'), ('bulk'))
    SELECT app_id, account_id, priority, (SELECT min(due_at) FROM outbox
        WHERE app_id = accounts.app_id AND protocol = accounts.protocol AND account_id = accounts.account_id
            AND priority = priorities.priority AND due_at IS NOT NULL) AS due_at
    FROM accounts CROSS JOIN priorities WHERE account_id IS NOT NULL
) AS queues";

/// The events that an app's current mapping can send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    pub app_id: AppId,
    pub protocol: Protocol,
}

/// One of a destination's queues. The account is plain text, so that a damaged one still gets its events sent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QueueKey {
    pub account: String,
    pub priority: Priority,
}

pub struct DueQueue {
    pub app_id: AppId,
    pub queue: QueueKey,
    /// The time at which the queue's first event is due, or `None` if that time cannot be read.
    pub due_at: Option<Timestamp>,
}

/// Returns every queue of these destinations that has a pending event.
pub async fn due_queues(store: &Store, destinations: &[Destination]) -> Result<Vec<DueQueue>, StoreError> {
    let mut found = Vec::new();
    for destinations in destinations.chunks(MAX_BATCH_ROWS) {
        let select = BatchStatement::new(FIRST_DUE, destinations, |destination| destination.app_id.0)
            .column("protocol", |destination| <&str>::from(destination.protocol));
        let rows = store.read(async |db| select.run(db).await).await?;
        found.extend(rows.iter().filter_map(|row| {
            let due_at = row.try_get::<Option<DateTime<Utc>>>("", "due_at").transpose()?.ok().map(Into::into);
            let priority = row.try_get::<String>("", "priority").ok()?.parse().ok()?;
            let queue = QueueKey { account: row.try_get("", "account_id").ok()?, priority };
            Some(DueQueue { app_id: AppId(row.try_get("", "app_id").ok()?), queue, due_at })
        }));
    }
    Ok(found)
}
