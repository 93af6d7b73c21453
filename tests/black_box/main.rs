//! Black-box tests of the real binary.
//!
//! They run on SQLite, or on PostgreSQL where `LEADSCORE_TEST_DATABASE_URL` names a server.

#![cfg(test)]

mod admin;
mod admission;
mod ai;
mod analysis;
mod authentication;
mod backtest;
mod bad_requests;
mod cluster;
mod commands;
mod contracts;
mod crashes;
mod cross_application;
mod database_faults;
mod delivery;
mod dev;
mod doctor;
mod draining;
mod erasure;
mod fairness;
mod faults;
mod files;
mod idempotency;
mod limits;
mod listing;
mod monitoring;
mod notifications;
mod operator;
mod outcomes;
mod overload;
mod preview;
mod probes;
mod reading;
#[expect(dead_code, reason = "the tests need no titles")]
#[path = "../../src/samples/mod.rs"]
mod samples;
mod schema;
mod score;
mod secrets;
mod signals;
mod studies;
mod support;
mod support_api;
mod upgrade;

const BINARY: &str = env!("CARGO_BIN_EXE_leadscore");

/// Where a test begins: `leadscore().start().await`.
fn leadscore() -> kit::Builder {
    kit::Builder::new(BINARY)
}
