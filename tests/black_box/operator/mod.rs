//! Settings, database connections and backups.

mod settings;
mod stopping;
