//! Whether runs are still live. Provider asks before a run's second call, so that an erased run makes none.

use std::collections::HashSet;

use domain::values::ids::RunId;

use crate::{Store, StoreError, store::BatchStatement};

const SELECT_LIVE: &str = "SELECT run_id FROM live_runs WHERE run_id IN_BATCH";

/// Returns those of `runs` that have neither ended nor been erased.
pub async fn live_among(store: &Store, runs: &[RunId]) -> Result<HashSet<RunId>, StoreError> {
    let select = BatchStatement::new(SELECT_LIVE, runs, |run| run.0);
    let rows = store.read(async |db| select.run(db).await).await?;
    rows.iter().map(|row| Ok(RunId(row.try_get("", "run_id")?))).collect()
}
