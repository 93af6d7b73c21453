//! Internal to leadscore: the actors that admit, score, record and notify. This crate is no public API.
//!
//! ```text
//! Gatekeeper ─▶ Admission ─▶ Scoring (one per run) ◀─▶ Provider
//!                               │
//!                Recovery ─▶ Recorder ─▶ Outbox            Reader    Retention    Studies
//! ```
//!
//! The database holds the state that matters. A message only makes things happen sooner: if one is lost, a timer
//! finds the work that it was about.
//! [`Node`] starts the actors, and is all that the rest of the program sees of them.

mod admission;
mod batch;
mod capacity;
mod dry_run;
mod error;
mod fail_point;
mod gatekeeper;
mod metrics;
mod node;
mod outbound;
mod outbox;
mod provider;
mod reader;
mod recorder;
mod recovery;
mod retention;
mod routing;
mod rule_cache;
mod run_cpu;
mod scoring;
mod studies;
mod supervisor;
#[cfg(test)]
mod testing;
mod turns;

pub use admission::{Admit, Admitted};
pub use capacity::MemoryPermit;
pub use dry_run::{DryRun, DryRunReport};
pub use error::{AdmitError, AuthError, Limit, Overload};
pub use gatekeeper::Caller;
pub use metrics::{LOG_LINES_DROPPED, Metrics};
pub use node::{Node, Readiness, StartError};
pub use provider::CallReport;
pub use routing::Routing;
pub use rule_cache::RuleCache;
pub use studies::{StudyProgram, input::Record as StudyRecord};
pub use turns::{Panicked, Party, Resource, Turn, Turns};
