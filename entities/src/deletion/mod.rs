//! Deleting runs, when they expire and when they are erased on request.
//!
//! Both work in small commits with a pause after each, so that admission keeps at least half of the database.

mod batch;
mod erasure;
mod expiry;

pub use erasure::{Erased, Erasure, MAX_UNCHECKED_AGE, Scope};
pub use expiry::{Expired, ExpiryPolicy, expire};

pub use crate::store::scrub::{Rebuild, Remnants};
use crate::{Store, StoreError};

/// Clears a SQLite file of what was deleted from it. It does nothing on PostgreSQL.
pub async fn scrub(store: &Store, rebuild: Rebuild) -> Result<Remnants, StoreError> {
    store.scrub(rebuild).await
}
