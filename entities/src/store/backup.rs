//! Copying a SQLite database while it is in use.
