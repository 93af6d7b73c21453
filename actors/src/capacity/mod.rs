//! How a node's capacity is shared: among apps, then among an app's accounts.
//!
//! Work that has started cannot be taken back, so a limit that is lent in full would make the next account wait. Each
//! limit therefore keeps a reserve that only those who hold little may take. [`shares`] is that one rule, and a permit
//! is the proof of having passed it. Dropping a permit gives its capacity back.
//!
//! | Permit | Counts against | Is held |
//! |---|---|---|
//! | [`MemoryPermit`] | The memory of requests and their replies | Until the reply has been sent |
//! | [`RunPermit`] | `MAX_LIVE_RUNS` and `MAX_LIVE_BYTES` | From before the run's insert until after its last commit |
//! | [`AiPermit`](crate::provider::AiPermit) | Twice `AI_CONCURRENCY`: the runs that call or wait to | Until the AI step ends |
//! | [`LeasePermit`](crate::outbox::LeasePermit) | An app's events in memory | Until the event's row is written again |

mod memory_permits;
mod rotation;
mod run_permits;
pub mod shares;

use std::time::Duration;

pub use memory_permits::{MemoryPermit, MemoryPermits};
pub use rotation::Rotation;
pub use run_permits::{RunPermit, RunPermits};
pub use shares::Workload;

/// Moves an average an eighth of the way to a new sample, so that it follows a change within some twenty samples.
pub fn moving_average(average: Option<Duration>, sample: Duration) -> Duration {
    average.map_or(sample, |average| (average * 7 + sample) / 8)
}
