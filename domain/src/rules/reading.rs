//! The elements of a field, read as one type.

use std::{cmp::Ordering, ops::Bound};

use super::{RuleOutcome, condition::Bounds, element::Element};
use crate::values::notation::Unreadable;

pub struct Reading<T> {
    /// They are sorted, so that a thousand conditions on a long list cost a thousand binary searches.
    pub readable: Vec<T>,
    /// The position of the first element that could not be read, and the cause.
    pub first_unreadable: Option<(usize, Unreadable)>,
}

impl<T: Ord> Reading<T> {
    pub fn new<'a>(elements: &[Element<'a>], read: impl Fn(&Element<'a>) -> Result<T, Unreadable>) -> Self {
        let (mut readable, mut first_unreadable) = (Vec::with_capacity(elements.len()), None);
        for (position, element) in elements.iter().enumerate() {
            match read(element) {
                Ok(value) => readable.push(value),
                Err(cause) => first_unreadable = first_unreadable.or(Some((position, cause))),
            }
        }
        readable.sort_unstable();
        readable.dedup();
        Self { readable, first_unreadable }
    }

    pub fn has_any_of(&self, wanted: &[T]) -> bool {
        wanted.iter().any(|value| self.readable.binary_search(value).is_ok())
    }

    /// An unreadable element matters only if no other element matches.
    pub fn outcome(&self, any_matches: impl FnOnce(&Self) -> bool) -> RuleOutcome {
        match (any_matches(self), self.first_unreadable.is_some()) {
            (true, _) => RuleOutcome::Matched,
            (false, true) => RuleOutcome::Unreadable,
            (false, false) => RuleOutcome::NotMatched,
        }
    }
}

pub fn any_within<T, B>(sorted: &[T], (low, high): &Bounds<B>, compare: impl Fn(&T, &B) -> Ordering) -> bool {
    let is_outside = |value: &T, bound: &Bound<B>, side: Ordering| match bound {
        Bound::Included(limit) => compare(value, limit) == side,
        Bound::Excluded(limit) => compare(value, limit) != side.reverse(),
        Bound::Unbounded => false,
    };
    let too_low = sorted.partition_point(|value| is_outside(value, low, Ordering::Less));
    sorted.get(too_low).is_some_and(|value| !is_outside(value, high, Ordering::Greater))
}
