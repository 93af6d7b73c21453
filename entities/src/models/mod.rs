//! The tables, as sea-orm sees them. They stay in this crate: its functions take and return the types of `domain`.

pub mod admin;
pub mod admin_session;
pub mod ai_profile;
pub mod app;
pub mod audit_entry;
pub mod delivery_attempt;
pub mod live_run;
pub mod login_attempts;
pub mod node;
pub mod outbox;
pub mod result;
pub mod rule_set;
pub mod run;
pub mod study;
pub mod study_lead;
pub mod usage_cursor;
pub mod usage_total;
pub mod write_probe;

use std::str::FromStr;

use crate::StoreError;

/// Reads a text column as the type that wrote it.
pub fn decode<T: FromStr>(text: &str, column: &'static str) -> Result<T, StoreError> {
    text.parse().map_err(|_| StoreError::Undecodable(column))
}
