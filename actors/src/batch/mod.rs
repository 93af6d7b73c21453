//! Group commit. A commit costs an fsync, so each one takes all that arrived while the last was in flight.
//!
//! One client gets batches of one, at once, and two hundred clients get batches of up to two hundred.

mod backlog;
mod isolate;
mod queue;
mod retry;

pub use isolate::{isolating_bad_rows, unless_it_panics};
pub use queue::{BatchOptions, BatchResponse, Batcher, Queued, owner_key};
pub use retry::until_stored;
