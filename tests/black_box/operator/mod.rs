//! Settings, database connections and backups.
