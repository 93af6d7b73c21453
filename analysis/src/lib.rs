//! Internal to leadscore: reading spreadsheets, backtests and suggested rules. This crate is no public API.
//!
//! Imports run down this list:
//!
//! | Module | Job |
//! |---|---|
//! | [`view`] | Shows a report in a terminal or as a page |
//! | [`suggest`] | Decides which columns to learn from, and writes what `learn` finds as a `scoring_config` |
//! | [`runs`] | Joins exported runs to outcomes |
//! | [`score`] | Scores a sheet, or a stream of requests |
//! | [`backtest`] | Measures rules against known outcomes, and warns about them |
//! | [`sheet`] | Reads CSV and xlsx, and gives a row to the rule engine |
//! | `learn` | Fits rules to binned values |
//! | `statistics` | AUC and its uncertainty |

pub mod backtest;
mod error;
pub mod file;
mod learn;
mod progress;
pub mod runs;
pub mod score;
pub mod sheet;
mod statistics;
pub mod suggest;
pub mod view;
mod wording;

pub use self::{error::Error, wording::list_faults};

#[cfg(test)]
mod testing;
