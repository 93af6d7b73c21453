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
    BlankValues, RuleOutcome, ScoringConfig, Test,
    element::Element,
    mentions::WordIndex,
    pattern::Haystack,
    reading::{Reading, any_within},
};
use crate::values::{
    decimal::Decimal,
    moment::{Age, Moment},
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
    /// In the order they were sent, without repeats.
    elements: Vec<Element<'a>>,
    /// The same value as a list, for each `separator` that a condition on this field has.
    lists: Vec<(SmolStr, FieldValue<'a>)>,
    booleans: OnceCell<Reading<bool>>,
    numbers: OnceCell<Reading<Decimal>>,
    json_numbers: OnceCell<Reading<Decimal>>,
    moments: OnceCell<Reading<Moment>>,
    texts: OnceCell<Reading<SmolStr>>,
    /// With accents, and without.
    haystacks: [OnceCell<Haystack>; 2],
    words: OnceCell<Box<WordIndex>>,
}

impl<'a> FieldValue<'a> {
    pub fn new(mut elements: Vec<Element<'a>>, separators: &[SmolStr], blanks: Option<&BlankValues>) -> Self {
        // Repeats change no outcome, and the longest lists are made of them.
        if elements.len() > 1 {
            let mut seen = HashSet::with_capacity(elements.len());
            elements.retain(|element| seen.insert(element.clone()));
        }
        if let Some(blanks) = blanks {
            elements.retain(|element| !element.text().is_some_and(|text| blanks.contains(&text)));
        }
        let as_list =
            |separator: &SmolStr| (separator.clone(), Self::new(split(&elements, separator), &[], blanks));
        Self { lists: separators.iter().map(as_list).collect(), elements, ..Self::default() }
    }

    /// `separator` must be one of those that this value was made with.
    pub fn split_by(&self, separator: Option<&SmolStr>) -> &Self {
        self.lists.iter().find(|(known, _)| Some(known) == separator).map_or(self, |(_, list)| list)
    }

    pub fn elements(&self) -> &[Element<'a>] {
        &self.elements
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
            Test::Exists => RuleOutcome::Matched,
            Test::Boolean(wanted) => {
                self.read(&self.booleans, |it| it.boolean(notation)).outcome(|it| it.has_any_of(&[*wanted]))
            }
            Test::Text(pattern) => texts().outcome(|texts| {
                let haystack = self.haystacks[usize::from(pattern.ignore_accents)]
                    .get_or_init(|| Haystack::new(&texts.readable, pattern.ignore_accents));
                pattern.is_in(haystack, &context.scanned_bytes)
                    || (!pattern.decimals.is_empty()
                        && self.read(&self.json_numbers, Element::json_number).has_any_of(&pattern.decimals))
            }),
            Test::Mentions(mentions) => texts().outcome(|_| {
                let in_order = self.elements.iter().filter_map(Element::text);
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

    /// Returns the first element that `test` could not read, once [`outcome`](Self::outcome) has run it.
    pub fn first_unreadable(&self, test: &Test) -> Option<&Element<'a>> {
        let position = match test {
            Test::Exists => None,
            Test::Boolean(_) => self.booleans.get()?.first_unreadable,
            Test::Text(_) | Test::Mentions(_) => self.texts.get()?.first_unreadable,
            Test::NumberIn(_) | Test::NumberWithin(_) => self.numbers.get()?.first_unreadable,
            Test::TimeWithin(_) | Test::AgeWithin(_) => self.moments.get()?.first_unreadable,
        };
        self.elements.get(position?)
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
        self.read(&self.moments, |element| element.moment(&context.config.notation()))
    }

    fn read<'c, T: Ord>(
        &self,
        cell: &'c OnceCell<Reading<T>>,
        read: impl Fn(&Element<'a>) -> Option<T>,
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
