//! Usage by day, account and profile version, for billing.
//!
//! A run costs no write here. Runs are added to `usage_totals` in bulk, in order of their creation, and a cursor for
//! each app says how far that has come. A page is those totals plus the runs beyond the cursor. A run beyond the cursor
//! is added when it is deleted, so that the totals outlive it.

mod page;
mod totals;

pub use page::{UsageFilter, UsageKey, UsageRow, page};
use sea_orm::DbBackend;
pub use totals::roll_up;
pub(crate) use totals::{add_before_deletion, forget_account, lock_cursor};

/// Sums the finished runs that meet `condition`, in the columns of `usage_totals`.
fn sum_of_runs(backend: DbBackend, condition: &str) -> String {
    let day = match backend {
        DbBackend::Sqlite => "substr(runs.created_at, 1, 10)",
        _ => "coalesce(to_char(runs.created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD'), '')",
    };
    format!(
        "SELECT runs.app_id, {day} AS day, account_id, coalesce(ai_profile_version, 0) AS ai_profile_version,
            count(*) AS runs, count(ai_source) AS hybrid, count(*) FILTER (WHERE ai_source = 'reused') AS reused,
            count(*) FILTER (WHERE degraded) AS fallbacks, coalesce(sum(prompt_tokens), 0) AS prompt_tokens,
            coalesce(sum(completion_tokens), 0) AS completion_tokens
        FROM runs JOIN results ON results.run_id = runs.id WHERE {condition} GROUP BY 1, 2, 3, 4"
    )
}
