//! Which value made a rule unreadable, why, and which option would read it.

use super::{Advice, Comparison, Condition, Field, Lead, Rule, RuleOutcome, element::Element};
use crate::values::{notation::Unreadable, text};

/// This much of a value is enough to recognise it.
const MAX_VALUE_CHARS: usize = 40;

/// It has no `Debug`, because it holds customers' text.
#[derive(Clone)]
pub struct UnreadableValue {
    pub field: Field,
    /// The start of the first value that could not be read. It is empty if there is no such value.
    pub value: String,
    pub cause: Unreadable,
    pub advice: Option<Advice>,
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
        if self.compare(comparison) != RuleOutcome::Unreadable {
            return None;
        }
        let (element, cause) = self.compared_value(comparison).first_unreadable(&comparison.test)?;
        Some(self.explain(&comparison.field, Some(element), cause))
    }

    /// Returns `None` unless the rule decays and has no time to decay by.
    pub fn why_decay_is_unreadable(&self, rule: &Rule) -> Option<UnreadableValue> {
        let field = &rule.decay.as_ref().filter(|_| self.decay_age(rule).is_none())?.field;
        Some(match self.value(field).first_unreadable_time() {
            Some((element, cause)) => self.explain(field, Some(element), cause),
            None if field.is_matched_message_at() => self.explain(field, None, Unreadable::NoMatchedMessage),
            None => self.explain(field, None, Unreadable::NoTimeToDecayBy),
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

    fn explain(&self, field: &Field, element: Option<&Element>, cause: Unreadable) -> UnreadableValue {
        let value = match element {
            Some(Element::Object) => "{…}".into(),
            Some(Element::Error(error)) => error.clone(),
            _ => element.and_then(|element| element.text().ok()).unwrap_or_default(),
        };
        let advice = Advice::for_text(&value, cause, self.context.config.notation());
        UnreadableValue { field: field.clone(), value: text::excerpt(&value, MAX_VALUE_CHARS), cause, advice }
    }
}
