//! Internal to leadscore: the database schema
