//! Settings, database connections and backups.

mod backups;
mod network;
mod pooler;
mod postgres;
mod settings;
mod stopping;
mod tls;
