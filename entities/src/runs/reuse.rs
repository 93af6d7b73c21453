//! Finding an earlier run whose AI answer a new run may take.

use std::ops::RangeInclusive;

use domain::{
    ai::ReuseKey,
    run::blend::ReusableAnswer,
    values::{
        ids::{AccountId, AppId, RunId, SubjectRef},
        time::Timestamp,
    },
};
use uuid::Uuid;

use crate::{Store, StoreError, store::BatchStatement};

const FIND_REUSABLE: &str = "SELECT key, run_id, result FROM batch CROSS JOIN results WHERE run_id = (
    SELECT run_id FROM results
    WHERE reuse_key = batch.reuse_key AND captured_at BETWEEN batch.earliest AND batch.latest
        AND (SELECT app_id = batch.app_id AND account_id = batch.account_id AND subject_ref = batch.subject_ref
            FROM runs WHERE id = run_id)
    ORDER BY captured_at DESC LIMIT 1)";

pub struct ReuseQuery {
    pub app_id: AppId,
    pub account_id: AccountId,
    pub subject_ref: SubjectRef,
    pub key: ReuseKey,
    /// The period in which the earlier run's snapshot may have been captured.
    pub captured: RangeInclusive<Timestamp>,
}

/// Returns one answer for each query, in their order: that of the matching run with the latest snapshot.
pub async fn find_reusable(
    store: &Store,
    queries: &[ReuseQuery],
) -> Result<Vec<Option<ReusableAnswer>>, StoreError> {
    let queries: Vec<_> = (0..).map(Uuid::from_u128).zip(queries).collect();
    let select = BatchStatement::new(FIND_REUSABLE, &queries, |&(number, _)| number)
        .column("reuse_key", |(_, query)| query.key.0.as_slice())
        .column("earliest", |(_, query)| query.captured.start().utc())
        .column("latest", |(_, query)| query.captured.end().utc())
        .column("app_id", |(_, query)| query.app_id.0)
        .column("account_id", |(_, query)| query.account_id.as_str())
        .column("subject_ref", |(_, query)| query.subject_ref.as_str());
    let rows = store.read(async |db| select.run(db).await).await?;
    // A result that cannot be read is as good as none: the run makes its own calls.
    let answer = |&(number, _): &(Uuid, _)| {
        let row = rows.iter().find(|row| row.try_get("", "key").ok() == Some(number))?;
        let result = serde_json::from_str(&row.try_get::<String>("", "result").ok()?).ok()?;
        ReusableAnswer::of(RunId(row.try_get("", "run_id").ok()?), result)
    };
    Ok(queries.iter().map(answer).collect())
}
