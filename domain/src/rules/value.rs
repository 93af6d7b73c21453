//! The value of one field, and whether it passes a test.
//!
//! The value is read as each type at most once, when a test first needs that.

use std::{
    cell::{Cell, OnceCell},
    collections::HashSet,
};

use chrono::{DateTime, Utc};
use smol_str::SmolStr;

use super::{
    BlankValues, Comparison, Pattern, RuleOutcome, ScoringConfig, Test,
    contents::Contents,
    element::Element,
    mentions::WordIndex,
    pattern::Haystack,
    reading::{Reading, any_within},
    set_aside::SetAside,
};
use crate::values::{
    decimal::Decimal,
    moment::{Age, Moment},
    notation::{DateOrder, Notation, Unreadable},
    text,
};

/// What the fields of one lead share.
pub struct EvaluationContext<'a> {
    pub config: &'a ScoringConfig,
    pub now: DateTime<Utc>,
    pub scanned_bytes: Cell<usize>,
}

#[derive(Default)]
pub struct FieldValue<'a> {
    /// They are in the order that they were sent, without repeats.
    elements: Vec<Element<'a>>,
    set_aside: SetAside,
    date_order: Option<DateOrder>,
    /// The same value as a list, for each `separator` that a condition on this field has.
    lists: Vec<(SmolStr, FieldValue<'a>)>,
    presence: OnceCell<Reading<()>>,
    booleans: OnceCell<Reading<bool>>,
    numbers: OnceCell<Reading<Decimal>>,
    exact_numbers: OnceCell<Reading<Decimal>>,
    moments: OnceCell<Reading<Moment>>,
    texts: OnceCell<Reading<SmolStr>>,
    /// One haystack has accents, and the other has none.
    haystacks: [OnceCell<Haystack>; 2],
    words: OnceCell<Box<WordIndex>>,
}

impl<'a> FieldValue<'a> {
    /// `blanks` is `None` for what a lead has written in a chat, which is read as it stands.
    pub fn new(elements: Vec<Element<'a>>, separators: &[SmolStr], blanks: Option<&BlankValues>) -> Self {
        let Contents { mut elements, set_aside } = match blanks {
            Some(blanks) => Contents::of(elements, blanks),
            None => Contents { elements, ..Contents::default() },
        };
        // Repeats change no outcome, and the longest lists are made of them.
        if elements.len() > 1 {
            let mut seen = HashSet::with_capacity(elements.len());
            elements.retain(|element| seen.insert(element.clone()));
        }
        let as_list =
            |separator: &SmolStr| (separator.clone(), Self::new(split(&elements, separator), &[], blanks));
        Self { lists: separators.iter().map(as_list).collect(), elements, set_aside, ..Self::default() }
    }

    pub fn with_date_order(mut self, order: Option<DateOrder>) -> Self {
        self.date_order = order;
        self.lists.iter_mut().for_each(|(_, list)| list.date_order = order);
        self
    }

    /// `separator` must be one of those that this value was made with.
    pub fn split_by(&self, separator: Option<&SmolStr>) -> &Self {
        self.lists.iter().find(|(known, _)| Some(known) == separator).map_or(self, |(_, list)| list)
    }

    pub fn elements(&self) -> &[Element<'a>] {
        &self.elements
    }

    /// Returns the outcome of the comparison's positive twin.
    pub fn passes(&self, comparison: &Comparison, context: &EvaluationContext) -> RuleOutcome {
        let compared = self.split_by(comparison.separator.as_ref());
        if self.set_aside.is_named_by(comparison) || compared.set_aside.is_named_by(comparison) {
            return RuleOutcome::Matched;
        }
        compared.outcome(&comparison.test, context)
    }

    pub fn outcome(&self, test: &Test, context: &EvaluationContext) -> RuleOutcome {
        if self.elements.is_empty() {
            let matches_blank = matches!(test, Test::Boolean(false));
            return if matches_blank { RuleOutcome::Matched } else { RuleOutcome::NotMatched };
        }
        let notation = &context.config.notation();
        let numbers = || self.read(&self.numbers, |element| element.number(notation));
        let texts = || self.read(&self.texts, Element::text);
        match test {
            Test::Exists if self.elements.iter().any(|it| it.exists().is_ok()) => RuleOutcome::Matched,
            Test::Exists => self.read(&self.presence, Element::exists).outcome(|_| false),
            Test::Boolean(wanted) => {
                self.read(&self.booleans, |it| it.boolean(notation)).outcome(|it| it.has_any_of(&[*wanted]))
            }
            Test::Text(pattern) => self.has_text(pattern, context),
            Test::Mentions(mentions) => texts().outcome(|_| {
                let in_order = self.elements.iter().flat_map(Element::text);
                self.words.get_or_init(|| Box::new(WordIndex::new(in_order))).find(mentions).stands()
            }),
            Test::NumberIn(wanted) => numbers().outcome(|numbers| numbers.has_any_of(wanted)),
            Test::NumberWithin(bounds) => numbers().outcome(|it| any_within(&it.readable, bounds, Ord::cmp)),
            Test::TimeWithin(bounds) => self.moments(context).outcome(|_| {
                let compare = |a: &Moment, b: &Moment| a.cmp_in(*b, notation.timezone);
                self.days_and_instants(context).iter().any(|moments| any_within(moments, bounds, compare))
            }),
            // A later moment has a smaller age, so the bounds and their order are turned round.
            Test::AgeWithin((low, high)) => self.moments(context).outcome(|_| {
                let compare = |it: &Moment, age: &Age| age.cmp(&it.age_at(context.now, notation.timezone));
                self.days_and_instants(context).iter().any(|it| any_within(it, &(*high, *low), compare))
            }),
        }
    }

    fn has_text(&self, pattern: &Pattern, context: &EvaluationContext) -> RuleOutcome {
        let as_text = self.read(&self.texts, Element::text).outcome(|texts| {
            let haystack = self.haystacks[usize::from(pattern.ignore_accents)]
                .get_or_init(|| Haystack::new(&texts.readable, pattern.ignore_accents));
            pattern.is_in(haystack, &context.scanned_bytes)
                || (!pattern.numbers.is_empty()
                    && self.read(&self.exact_numbers, Element::exact_number).has_any_of(&pattern.numbers))
        });
        if as_text == RuleOutcome::Matched || pattern.moments.is_empty() {
            return as_text;
        }
        let is_among = |moments: &[Moment], wanted: &Moment| {
            moments.binary_search_by(|it| it.cmp_in(*wanted, context.config.timezone)).is_ok()
        };
        let has = |wanted: &Moment| self.days_and_instants(context).iter().any(|it| is_among(it, wanted));
        match self.moments(context).first_unreadable {
            _ if pattern.moments.iter().any(has) => RuleOutcome::Matched,
            // Text that is no date at all is simply other text.
            Some((_, Unreadable::AmbiguousDate | Unreadable::OtherDateOrder)) => RuleOutcome::Unreadable,
            _ => as_text,
        }
    }

    /// Returns the first element that `test` could not read, once [`outcome`](Self::outcome) has run it.
    pub fn first_unreadable(&self, test: &Test) -> Option<(&Element<'a>, Unreadable)> {
        match test {
            Test::Exists => self.unreadable_in(&self.presence),
            Test::Boolean(_) => self.unreadable_in(&self.booleans),
            Test::Text(_) => self.unreadable_in(&self.texts).or_else(|| self.first_unreadable_time()),
            Test::Mentions(_) => self.unreadable_in(&self.texts),
            Test::NumberIn(_) | Test::NumberWithin(_) => self.unreadable_in(&self.numbers),
            Test::TimeWithin(_) | Test::AgeWithin(_) => self.first_unreadable_time(),
        }
    }

    pub fn first_unreadable_time(&self) -> Option<(&Element<'a>, Unreadable)> {
        self.unreadable_in(&self.moments)
    }

    fn unreadable_in<T>(&self, reading: &OnceCell<Reading<T>>) -> Option<(&Element<'a>, Unreadable)> {
        let (position, cause) = reading.get()?.first_unreadable?;
        Some((self.elements.get(position)?, cause))
    }

    /// Returns its latest readable time.
    pub fn latest(&self, context: &EvaluationContext) -> Option<Moment> {
        let last_of_each = self.days_and_instants(context).into_iter().filter_map(<[_]>::last);
        last_of_each.min_by_key(|it| it.age_at(context.now, context.config.timezone)).copied()
    }

    /// Returns its readable dates and its readable instants, each oldest first.
    pub fn days_and_instants(&self, context: &EvaluationContext) -> [&[Moment]; 2] {
        let moments = &self.moments(context).readable;
        moments.split_at(moments.partition_point(|it| it.is_day())).into()
    }

    fn moments(&self, context: &EvaluationContext) -> &Reading<Moment> {
        let notation = Notation { date_order: self.date_order, ..context.config.notation() };
        self.read(&self.moments, |element| element.moment(&notation))
    }

    fn read<'c, T: Ord>(
        &self,
        cell: &'c OnceCell<Reading<T>>,
        read: impl Fn(&Element<'a>) -> Result<T, Unreadable>,
    ) -> &'c Reading<T> {
        cell.get_or_init(|| Reading::new(&self.elements, read))
    }
}

/// Entities are already decoded, so the `;` of `Q&amp;A` parts nothing.
fn split<'a>(elements: &[Element<'a>], separator: &str) -> Vec<Element<'a>> {
    let (separator, mut parts) = (text::plain(separator), Vec::new());
    for element in elements {
        match element {
            Element::Text(text) => parts.extend(text.split(&*separator).filter_map(Element::of_plain_text)),
            _ => parts.push(element.clone()),
        }
    }
    parts
}
