//! Events: sending them, looking at them, and sending them again.
//!
//! An event's bytes are stored with its run's result. It has a row in `outbox` only until it is delivered.

mod backlog;
mod bring_forward;
mod claim;
mod inspect;
mod lease;
mod queues;
mod redeliver;
mod settle;

pub use backlog::{Backlog, backlogs, pending_protocols};
pub use bring_forward::bring_forward;
pub use claim::{ClaimRequest, LeasedEvent, claim};
pub use inspect::{
    DamagedEvent, EventDetail, EventFilter, EventPage, EventSummary, LoggedAttempt, find, list,
};
pub(crate) use lease::without_lease;
pub use lease::{Lease, is_unsent, release};
pub use queues::{Destination, DueQueue, QueueKey, due_queues};
pub use redeliver::{Redelivery, redeliver, redeliver_dead};
pub use settle::{Attempt, Disposition, settle};
