//! Internal to leadscore: models, and the named queries and transactions on them. This crate is no public API.
//!
//! All SQL lives here, and behaves the same on SQLite and PostgreSQL. Each statement or transaction has a timeout. Most
//! functions are one commit. Those that work through many rows, such as erasure, say that they make several.

pub mod admins;
pub mod app_key;
pub mod apps;
pub mod audit;
pub mod deletion;
pub mod events;
mod models;
pub mod nodes;
#[cfg(test)]
mod plan_tests;
pub mod profiles;
pub mod runs;
pub mod schema;
mod store;
pub mod studies;
pub mod usage;

pub use store::{ConnectError, DatabaseInfo, MAX_BATCH_ROWS, Purpose, Store, StoreError, Unsuitable, backup};
