//! Internal to leadscore: reading spreadsheets, learning rules and measuring them. This crate is no public API.
//!
//! It knows no terminal, daemon or database. Imports run down this list:
//!
//! | Module | Job |
//! |---|---|
//! | [`score`] | Scores a sheet, or a stream of requests |
//! | [`study`] | Takes an account's past leads through the next four, for the daemon |
//! | [`view`] | Puts a report into words, for a terminal, a page or JSON |
//! | [`suggest`] | Takes an export, runs or uploaded leads through the next three |
//! | [`measure`] | Leads and rules become figures |
//! | [`learn`] | Leads become rules |
//! | [`history`] | Rows or runs become leads at one moment |
//! | [`sheet`] | A file becomes rows of cells |
//! | [`statistics`] | AUC and its uncertainty |

mod error;
pub mod file;
pub mod history;
pub mod learn;
pub mod measure;
pub mod score;
pub mod sheet;
pub mod statistics;
pub mod study;
pub mod suggest;
pub mod view;
mod words;

pub use self::{error::Error, words::list_faults};

#[cfg(test)]
mod testing;
