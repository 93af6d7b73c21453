//! Reports for people. A report is first laid out as a [`Document`], which a terminal and a page then show alike.

mod document;
mod html;
mod tables;
mod terminal;

pub use self::document::{Document, Subject};
