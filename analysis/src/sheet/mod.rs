//! Reading a table of leads.

mod columns;
mod tidy;

pub use self::columns::{AmbiguousColumn, Columns, Nearest};
pub(crate) use self::tidy::Tidy;
