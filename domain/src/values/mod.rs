//! The plain values that everything else is built from: text, numbers, times, JSON, ids and URLs.

pub mod blank;
pub mod decimal;
pub mod endpoint;
pub mod ids;
pub mod json;
pub mod key;
pub mod list;
pub mod moment;
pub mod notation;
pub mod score;
pub mod text;
pub mod time;
pub mod wrapper;
