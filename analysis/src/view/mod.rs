//! Reports for people: in a terminal, and as a page.

pub mod html;
mod tables;
pub mod terminal;
