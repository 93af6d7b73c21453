//! The value of one field, and how it answers a test.
//!
//! Each reading is made once, when a test first needs it, and is sorted. A thousand conditions on a long list
//! then cost a thousand binary searches.

use std::{
    cell::{Cell, OnceCell},
    cmp::Ordering,
    ops::Bound,
};

use chrono::{DateTime, Utc};

use super::{
    Test,
    condition::Bounds,
    element::{self, Element},
    pattern::Haystack,
};
use crate::{
    rules::{RuleOutcome, ScoringConfig},
    values::{
        decimal::Decimal,
        json::Json,
        moment::{Age, Moment},
    },
};

/// What the fields of one lead share.
pub struct Context<'a> {
    pub config: &'a ScoringConfig,
    pub now: DateTime<Utc>,
    pub scanned_bytes: Cell<usize>,
}

#[derive(Default)]
pub struct FieldValue<'a> {
    /// False where the path leads nowhere. A null is present, and blank.
    pub is_present: bool,
    elements: Vec<Element<'a>>,
    booleans: OnceCell<Reading<bool>>,
    numbers: OnceCell<Reading<Decimal>>,
    moments: OnceCell<Reading<Moment>>,
    ages: OnceCell<Reading<Age>>,
    texts: OnceCell<Reading<String>>,
    /// With accents, and without.
    haystacks: [OnceCell<Haystack>; 2],
}

impl<'a> FieldValue<'a> {
    pub fn add(&mut self, value: &'a Json) {
        self.is_present = true;
        element::collect(value, &mut self.elements);
    }

    /// Repeats change no answer, and the longest lists are made of them.
    pub fn drop_repeats(&mut self) {
        self.elements.sort_unstable();
        self.elements.dedup();
    }

    pub fn answer(&self, test: &Test, context: &Context) -> RuleOutcome {
        if self.elements.is_empty() {
            let matches_blank = matches!(test, Test::Boolean(false));
            return if matches_blank { RuleOutcome::Matched } else { RuleOutcome::NotMatched };
        }
        let config = context.config;
        let numbers = || self.read(&self.numbers, |element| element.number(config.thousands_separator));
        match test {
            Test::Exists => RuleOutcome::Matched,
            Test::Boolean(wanted) => {
                self.read(&self.booleans, Element::boolean).outcome(|it| it.contains(wanted))
            }
            Test::Text(pattern) => self.read(&self.texts, Element::folded).outcome(|texts| {
                let haystack = self.haystacks[usize::from(pattern.ignore_accents)]
                    .get_or_init(|| Haystack::new(texts, pattern.ignore_accents));
                pattern.is_in(haystack, &context.scanned_bytes)
            }),
            Test::NumberIn(wanted) => {
                numbers().outcome(|numbers| wanted.iter().any(|number| numbers.binary_search(number).is_ok()))
            }
            Test::NumberWithin(bounds) => numbers().outcome(|numbers| any_within(numbers, bounds, Ord::cmp)),
            Test::TimeWithin(bounds) => self.read(&self.moments, Element::moment).outcome(|moments| {
                let (days, instants) = moments.split_at(moments.partition_point(|moment| moment.is_day()));
                let compare = |a: &Moment, b: &Moment| a.cmp_in(*b, config.timezone);
                any_within(days, bounds, compare) || any_within(instants, bounds, compare)
            }),
            Test::AgeWithin(bounds) => self.ages(context).outcome(|ages| any_within(ages, bounds, Ord::cmp)),
        }
    }

    /// The age of its latest readable time. The future has age 0.
    pub fn youngest(&self, context: &Context) -> Option<Age> {
        self.ages(context).readable.first().map(|&age| age.max(Age::ZERO))
    }

    fn ages(&self, context: &Context) -> &Reading<Age> {
        self.read(&self.ages, |element| Some(element.moment()?.age_at(context.now, context.config.timezone)))
    }

    fn read<'c, T: Ord>(
        &self,
        cell: &'c OnceCell<Reading<T>>,
        read: impl Fn(Element<'a>) -> Option<T>,
    ) -> &'c Reading<T> {
        cell.get_or_init(|| {
            let mut readable: Vec<T> = self.elements.iter().copied().filter_map(read).collect();
            let has_unreadable = readable.len() < self.elements.len();
            readable.sort_unstable();
            readable.dedup();
            Reading { readable, has_unreadable }
        })
    }
}

struct Reading<T> {
    readable: Vec<T>,
    has_unreadable: bool,
}

impl<T> Reading<T> {
    fn outcome(&self, any_matches: impl FnOnce(&[T]) -> bool) -> RuleOutcome {
        match (any_matches(&self.readable), self.has_unreadable) {
            (true, _) => RuleOutcome::Matched,
            (false, true) => RuleOutcome::Unreadable,
            (false, false) => RuleOutcome::NotMatched,
        }
    }
}

fn any_within<T>(sorted: &[T], (low, high): &Bounds<T>, compare: impl Fn(&T, &T) -> Ordering) -> bool {
    let is_outside = |value: &T, bound: &Bound<T>, side: Ordering| match bound {
        Bound::Included(limit) => compare(value, limit) == side,
        Bound::Excluded(limit) => compare(value, limit) != side.reverse(),
        Bound::Unbounded => false,
    };
    let too_low = sorted.partition_point(|value| is_outside(value, low, Ordering::Less));
    sorted.get(too_low).is_some_and(|value| !is_outside(value, high, Ordering::Greater))
}
