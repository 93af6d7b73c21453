//! Reports for people, in their language. This is the only part of the crate that makes a report's sentences.
//!
//! A report is first laid out as a [`Document`], which a terminal and a page then show alike.

mod advice;
mod document;
mod html;
mod json;
mod remarks;
mod rules;
mod tables;
mod terminal;

pub(crate) use self::{
    advice::{ai_weight, changes, faults},
    remarks::{exclusion, reason},
    rules::describe,
    tables::{Table, TableRow},
};
pub use self::{
    document::{Document, Subject},
    remarks::WordedWarning,
    rules::with_descriptions,
};

#[cfg(test)]
mod tests;
