//! Runs. Every transition is guarded by the state it leaves, and tells the caller which rows it changed.

mod admit;
pub mod export;
mod inserts_in_flight;
pub(crate) mod known_rule_sets;
pub(crate) mod listing;
mod liveness;
mod read;
mod recovery;
mod reuse;
mod row;
mod stored_result;
pub(crate) mod transitions;

pub use admit::{ExistingRun, IdempotencyKey, NewRun, find_existing, insert};
pub use inserts_in_flight::wait_for_inserts;
pub use listing::{Cursor, Listing, RunOrder, RunQuery, list};
pub use liveness::live_among;
pub use read::{find, find_each, recent_failures, stored_request};
pub use recovery::{LiveRun, LiveRuns, end_unreadable, live_ids, still_live};
pub use reuse::{ReuseQuery, find_reusable};
pub use transitions::{FinishedRun, ReuseTag, ended_with, finish, mark_running};
