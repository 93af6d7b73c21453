//! Settings, database connections and backups.

mod backups;
mod network;
mod pooler;
mod postgres;
mod receiver_outages;
mod settings;
mod stopping;
mod tls;
