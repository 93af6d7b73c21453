//! Internal to leadscore: reading spreadsheets, backtests and suggested rules. This crate is no public API.

pub mod backtest;
pub mod sheet;
pub mod view;

#[cfg(test)]
mod testing;
