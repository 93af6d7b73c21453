//! The outbox's events: sending them, looking at them, and sending them again.

mod delivery;
mod inspect;
mod redeliver;

pub use delivery::{Attempt, Claimed, Disposition, LaneKey, Lease, claim, next_due, release, settle};
pub use inspect::{Backlog, EventDetail, EventFilter, EventSummary, LoggedAttempt, backlogs, find, list};
pub use redeliver::{redeliver, redeliver_dead};
