//! Black-box tests of the real binary.
//!
//! They run on SQLite, or on PostgreSQL where `LEADSCORE_TEST_DATABASE_URL` names a server.

#![cfg(test)]

mod admin;
mod ai;
mod backtest;
mod contracts;
mod cross_application;
mod delivery;
mod files;
mod listing;
mod preview;
mod probes;
mod score;
mod secrets;

const BINARY: &str = env!("CARGO_BIN_EXE_leadscore");

/// Where a test begins: `leadscore().start().await`.
fn leadscore() -> kit::Builder {
    kit::Builder::new(BINARY)
}
