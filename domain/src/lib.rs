//! The rules and decisions of leadscore, as pure functions: no I/O, clock or async.
//!
//! Only [`verify`] is a public API. Every other module is internal to leadscore and may change in any release.

#[doc(hidden)]
pub mod admin;
#[doc(hidden)]
pub mod ai;
#[doc(hidden)]
pub mod app_key;
#[doc(hidden)]
pub mod backtest;
#[doc(hidden)]
pub mod blend;
#[doc(hidden)]
pub mod decimal;
#[doc(hidden)]
pub mod endpoint;
#[doc(hidden)]
pub mod ids;
#[doc(hidden)]
pub mod inbox;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod listing;
#[doc(hidden)]
pub mod liveness;
#[doc(hidden)]
pub mod moment;
#[doc(hidden)]
pub mod preview;
#[doc(hidden)]
pub mod problem;
#[doc(hidden)]
pub mod request;
#[doc(hidden)]
pub mod result;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod samples;
#[doc(hidden)]
pub mod score;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod time;
pub mod verify;
#[doc(hidden)]
pub mod webhook;

#[cfg(test)]
mod testing;
