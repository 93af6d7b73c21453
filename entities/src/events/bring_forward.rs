//! Making events due before their retry delay is over.

use domain::values::ids::AppId;
use sea_orm::{ConnectionTrait, DbBackend};

use crate::{Store, StoreError};

/// Makes up to `count` of an app's events that wait for a retry due now, and returns how many it found.
///
/// The early attempt is one of the five, so an event gets only one. Otherwise an event that fails for a reason of its
/// own would lose its remaining attempts within seconds. A receiver's `Retry-After` is always waited out.
pub async fn bring_forward(store: &Store, app: AppId, count: u32) -> Result<u64, StoreError> {
    let lock = if store.backend() == DbBackend::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
    let sql = format!(
        "WITH waiting AS MATERIALIZED (
            SELECT event_id FROM outbox
            WHERE app_id = $1 AND attempts > 0 AND NOT brought_forward AND due_at > $2 AND lease IS NULL
                AND (not_before IS NULL OR not_before <= $2)
            ORDER BY due_at LIMIT $3 {lock}
        )
        UPDATE outbox SET due_at = $2, brought_forward = true WHERE event_id IN (SELECT event_id FROM waiting)"
    );
    let update = store.sql(sql, [app.0.into(), store.now().utc().into(), i64::from(count).into()]);
    store.write(async |db| Ok(db.execute_raw(update).await?.rows_affected())).await
}
