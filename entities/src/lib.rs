//! Internal to leadscore: models, and the named queries and transactions on them. This crate is no public API.
//!
//! All SQL lives here. Each function is one commit at most, behaves the same on SQLite and PostgreSQL, and gives up
//! after the store's patience.

pub mod admins;
pub mod app_key;
pub mod apps;
pub mod audit;
pub mod erasure;
pub mod events;
mod models;
pub mod nodes;
pub mod profiles;
pub mod runs;
pub mod schema;
mod store;

pub use store::{ConnectError, MAX_BATCH_ROWS, Purpose, Store, StoreError};
