//! What the query strings of the paged routes have in common.

use std::collections::HashSet;

use domain::request::{FieldError, body::pointer_segment};

pub const DEFAULT_PAGE_SIZE: u16 = 100;
pub const MAX_PAGE_SIZE: u16 = 1000;

/// What a parameter should have been.
pub type Expected = &'static str;

pub const EXPECTED_ID: Expected = "1 to 255 characters, as in a request";
pub const EXPECTED_CURSOR: Expected = "the next_cursor of an earlier page";

/// Calls `set` with each parameter's name and value, and refuses one that is repeated.
pub fn read_each(
    query_string: &str,
    mut set: impl FnMut(&str, &str) -> Result<(), Expected>,
) -> Result<(), FieldError> {
    let mut seen = HashSet::new();
    url::form_urlencoded::parse(query_string.as_bytes()).try_for_each(|(name, value)| {
        let read =
            if seen.insert(name.clone()) { set(&name, &value) } else { Err("this parameter only once") };
        read.map_err(|expected| fault(&name, expected))
    })
}

pub fn fault(name: &str, expected: Expected) -> FieldError {
    FieldError { pointer: pointer_segment(name), detail: format!("expected {expected}") }
}

pub fn page_size(value: &str) -> Result<u16, Expected> {
    let size = value.parse().ok().filter(|size| (1..=MAX_PAGE_SIZE).contains(size));
    size.ok_or("a whole number from 1 to 1000")
}
