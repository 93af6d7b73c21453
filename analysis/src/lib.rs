//! Internal to leadscore: reading spreadsheets, backtests and suggested rules. This crate is no public API.
