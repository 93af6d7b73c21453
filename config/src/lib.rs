//! Internal to leadscore: typed, validated settings. This crate is no public API.
//!
//! A setting comes from its default, then the TOML file, then the environment. An error names the setting and never
//! its value, which may be a secret.

mod error;
mod proxy;
mod reader;
mod secret_file;
mod settings;
mod sources;
mod tables;
mod values;
mod warning;

pub use error::ConfigError;
pub use proxy::{OutboundProxy, proxy_for};
pub use settings::{Limits, LogFormat, Settings, StudyLimits};
pub use sources::Sources;
pub use tables::Webhooks;
pub use warning::ConfigWarning;

#[cfg(test)]
mod tests;
