//! Moved to `analysis`.
