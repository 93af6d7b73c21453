//! What scoring a lead means, as pure functions: no I/O, clock or async.
//!
//! Only [`verify`] is a public API. Every other module is internal to leadscore and may change in any release.

#[doc(hidden)]
pub mod ai;
#[doc(hidden)]
pub mod lead;
#[doc(hidden)]
pub mod request;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod study;
#[doc(hidden)]
pub mod values;
pub mod verify;
#[doc(hidden)]
pub mod webhook;

#[cfg(test)]
mod layering;
#[cfg(test)]
mod testing;
