//! Internal to leadscore: scores, rules and figures in a reader's language. This crate is no public API.
//!
//! Every sentence for a centre's staff is a message in `catalogues/`, which holds one
//! [Fluent](https://projectfluent.org) file for each language. Adding a file adds a language.

mod condition;
mod explanation;
mod format;
mod language;
mod preview;
mod summary;
mod unreadable;

pub use self::{
    explanation::{Explanation, StoredRun},
    format::{Conjunction, quote},
    language::{Language, UnknownLanguage},
    preview::Preview,
};

/// Returns a message of the catalogue: `say!(language, "leads", count = 3)`.
///
/// The id must be a literal, so that a test can find every use. A number is written as the language writes it, and
/// text is inserted as it is.
#[macro_export]
macro_rules! say {
    ($language:expr, $id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $language.message($id, [$((stringify!($name), $value.into())),*])
    };
}

#[cfg(test)]
mod tests;
