//! The former names of the run permits.

pub use crate::capacity::{RunPermit as Ticket, RunPermits as Tickets};
