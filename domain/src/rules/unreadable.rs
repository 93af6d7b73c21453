//! Why a value is unreadable, and which option would read it.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::{Comparison, Condition, Field, Lead, Rule, RuleOutcome, Test, element::Element};
use crate::values::{
    decimal::is_digits,
    notation::{Locale, Notation, ThousandsSeparator},
    text,
};

/// Enough of a value to recognise it.
const MAX_VALUE_CHARS: usize = 40;
const MAX_ADVISED_BYTES: usize = 200;

/// It has no `Debug`, because it holds customers' text.
#[derive(Clone)]
pub struct UnreadableValue {
    pub field: String,
    /// The start of the first value that could not be read. It is empty if the field is blank.
    pub value: String,
    /// One or two sentences.
    pub reason: String,
}

/// The type that a test needs.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Text,
    Number,
    Boolean,
    Time,
}

impl Lead<'_> {
    /// Returns `None` unless the rule's outcome is `unreadable`.
    pub fn why_unreadable(&self, rule: &Rule) -> Option<UnreadableValue> {
        match self.meets(&rule.condition) {
            RuleOutcome::Unreadable => self.why_condition_is_unreadable(&rule.condition),
            RuleOutcome::Matched => self.why_decay_is_unreadable(rule),
            RuleOutcome::NotMatched => None,
        }
    }

    /// Returns `None` unless the comparison's outcome is `unreadable`.
    pub fn why_comparison_is_unreadable(&self, comparison: &Comparison) -> Option<UnreadableValue> {
        let wanted = match comparison.test {
            _ if self.compare(comparison) != RuleOutcome::Unreadable => return None,
            Test::Exists | Test::Text(_) | Test::Mentions(_) => Wanted::Text,
            Test::Boolean(_) => Wanted::Boolean,
            Test::NumberIn(_) | Test::NumberWithin(_) => Wanted::Number,
            Test::TimeWithin(_) | Test::AgeWithin(_) => Wanted::Time,
        };
        let element = self.compared_value(comparison).first_unreadable(&comparison.test)?;
        Some(self.explain(&comparison.field, element, wanted))
    }

    /// Returns `None` unless the rule decays and has no time to decay by.
    pub fn why_decay_is_unreadable(&self, rule: &Rule) -> Option<UnreadableValue> {
        let field = &rule.decay.as_ref().filter(|_| self.decay_age(rule).is_none())?.field;
        if let Some(element) = self.value(field).elements().first() {
            return Some(self.explain(field, element, Wanted::Time));
        }
        let reason = match field.is_matched_message_at() {
            true => "No message from the lead made the rule match, so there is no time to decay by.",
            false => "It is blank, so there is no time to decay by.",
        };
        Some(UnreadableValue {
            field: field.as_str().to_owned(),
            value: String::new(),
            reason: reason.to_owned(),
        })
    }

    fn why_condition_is_unreadable(&self, condition: &Condition) -> Option<UnreadableValue> {
        match condition {
            Condition::Simple(comparison) => self.why_comparison_is_unreadable(comparison),
            Condition::All(parts) | Condition::Any(parts) => {
                let part = parts.iter().find(|part| self.meets(part) == RuleOutcome::Unreadable)?;
                self.why_condition_is_unreadable(part)
            }
        }
    }

    fn explain(&self, field: &Field, element: &Element, wanted: Wanted) -> UnreadableValue {
        let reason = match element {
            Element::Object => "It is an object. Add one of its keys to the field's path.".to_owned(),
            _ => format!(
                "It is not {}. {}",
                wanted.name(),
                advice(element, wanted, self.context.config.notation())
            ),
        };
        let value = element.text().map_or("{…}".to_owned(), |value| text::excerpt(&value, MAX_VALUE_CHARS));
        UnreadableValue { field: field.as_str().to_owned(), value, reason }
    }
}

impl Wanted {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "a number",
            Self::Boolean => "a yes or no",
            Self::Time => "a date or time",
        }
    }

    /// Returns what the element is read as, written out.
    fn read(self, element: &Element, notation: &Notation) -> Option<String> {
        match self {
            Self::Text => element.text().map(String::from),
            Self::Number => element.number(notation).map(|number| number.to_string()),
            Self::Boolean => element.boolean(notation).map(|boolean| boolean.to_string()),
            Self::Time => element.moment(notation).map(|moment| moment.to_string()),
        }
    }
}

fn advice(element: &Element, wanted: Wanted, notation: Notation) -> String {
    // No option reads a long text, and trying them for each of a thousand conditions would be slow.
    let Some(text) = element.text().filter(|text| text.len() <= MAX_ADVISED_BYTES) else {
        return "No option reads prose.".to_owned();
    };
    let readings = other_readings(element, wanted, notation);
    if !readings.is_empty() {
        return format!("In scoring_config, {}.", readings.join("; "));
    }
    let is_list = |separator: &&str| {
        let mut parts = text.split(separator).filter_map(Element::of_plain_text).peekable();
        parts.peek().is_some() && parts.all(|part| wanted.read(&part, &notation).is_some())
    };
    if let Some(separator) = [";", "|", ", ", "\n"].into_iter().find(is_list) {
        return format!("In the condition, separator {separator:?} would read it as a list.");
    }
    match (wanted, element) {
        (Wanted::Time, Element::Number(_)) => "A number is read as Unix seconds, and not as milliseconds.",
        (Wanted::Time, _) if is_digits(&text) => "Unix seconds are read only from a JSON number.",
        (Wanted::Time, _) if text.contains(|c: char| c.is_ascii_digit()) => {
            "No option reads a two-digit year, a range, prose or a day that does not exist."
        }
        (Wanted::Number, _) if text.contains(|c: char| c.is_ascii_digit()) => {
            "No option reads a range, prose or another currency."
        }
        _ => "If it is a placeholder, list it in scoring_config.blank_values.",
    }
    .to_owned()
}

/// Tries each option, and returns a clause for each value that one of them reads. Options can disagree, as on
/// `03/04/2026`, so the clause names the value.
fn other_readings(element: &Element, wanted: Wanted, notation: Notation) -> Vec<String> {
    let locales = (Locale::VARIANTS.iter())
        .map(|&it| (format!("locale \"{it}\""), Notation { locale: Some(it), ..notation }));
    let separators = (ThousandsSeparator::VARIANTS.iter()).map(|&it| {
        (format!("thousands_separator \"{it}\""), Notation { thousands_separator: Some(it), ..notation })
    });
    let mut options_by_value = BTreeMap::<String, Vec<String>>::new();
    for (option, notation) in locales.chain(separators) {
        if let Some(value) = wanted.read(element, &notation) {
            options_by_value.entry(value).or_default().push(option);
        }
    }
    options_by_value
        .iter()
        .map(|(value, options)| format!("{} would read it as {value}", options.join(" or ")))
        .collect()
}
