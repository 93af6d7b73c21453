//! The value that one lead has for each field of a rule set.

use super::{
    ScoringConfig,
    element::{self, Element},
    lookup::{self, LoosePath},
    value::FieldValue,
};
use crate::values::json::{Json, Object};

pub struct FieldValues<'a> {
    values: Vec<FieldValue<'a>>,
    /// Each field's position in `values`, or `None` if its path leads nowhere. A null is present, and blank.
    /// Fields that are spelled alike may share a value.
    positions: Vec<Option<usize>>,
}

impl<'a> FieldValues<'a> {
    /// `activity` has a value for each of the config's activity fields, which sort before those of the profile.
    pub fn find(activity: &'a [Json], profile: &'a Object, config: &ScoringConfig) -> Self {
        let count = config.fields().len();
        let mut found: Vec<Option<Vec<Element>>> = vec![None; count];
        let mut add = |field: usize, json| element::collect(json, found[field].get_or_insert_default());
        activity.iter().enumerate().for_each(|(field, json)| add(field, json));
        lookup::find_exactly(profile, config.fields(), add);

        let mut values = Self { values: Vec::with_capacity(count), positions: vec![None; count] };
        for (field, elements) in found.into_iter().enumerate() {
            if let Some(elements) = elements {
                values.insert(&[field], elements, config);
            }
        }
        values.find_the_rest_loosely(profile, config);
        values
    }

    pub fn get(&self, field: usize) -> Option<&FieldValue<'a>> {
        self.positions[field].map(|position| &self.values[position])
    }

    fn find_the_rest_loosely(&mut self, profile: &'a Object, config: &ScoringConfig) {
        let is_missing = |path: &&LoosePath| path.fields.iter().any(|&field| self.positions[field].is_none());
        let missing: Vec<&LoosePath> = config.rules.loose_paths.iter().filter(is_missing).collect();
        if missing.is_empty() {
            return;
        }
        let mut found: Vec<Option<Vec<Element>>> = vec![None; missing.len()];
        let add = |path: usize, json| element::collect(json, found[path].get_or_insert_default());
        let is_ambiguous = lookup::find_loosely(profile, &missing, add);
        for ((path, mut elements), is_ambiguous) in missing.into_iter().zip(found).zip(is_ambiguous) {
            if is_ambiguous {
                elements.get_or_insert_default().push(Element::Ambiguous);
            }
            if let Some(elements) = elements {
                self.insert(&path.fields, elements, config);
            }
        }
    }

    /// Gives a value to those of `fields` that have none yet. They must all be spelled alike.
    fn insert(&mut self, fields: &[usize], elements: Vec<Element<'a>>, config: &ScoringConfig) {
        let mut separators = Vec::new();
        for &field in fields {
            self.positions[field].get_or_insert(self.values.len());
            separators.extend_from_slice(config.separators_of(&config.fields()[field]));
        }
        separators.sort_unstable();
        separators.dedup();
        let field = &config.fields()[fields[0]];
        // A placeholder is something that a form leaves behind. What a lead writes in a chat always counts.
        let blanks = field.activity().is_none().then_some(&config.blank_values);
        self.values.push(
            FieldValue::new(elements, &separators, blanks).with_date_order(config.date_order_of(field)),
        );
    }
}
