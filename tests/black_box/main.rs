//! Black-box tests of the real binary.
//!
//! They run on SQLite, or on PostgreSQL where `LEADSCORE_TEST_DATABASE_URL` names a server.

#![cfg(test)]

mod ai;
mod contracts;
mod cross_application;
mod delivery;
mod listing;
mod probes;
mod secrets;

const BINARY: &str = env!("CARGO_BIN_EXE_leadscore");

/// Where a test begins: `leadscore().start().await`.
fn leadscore() -> kit::Builder {
    kit::Builder::new(BINARY)
}
