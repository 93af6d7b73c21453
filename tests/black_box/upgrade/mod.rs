//! Upgrading a database that the previous release wrote.
