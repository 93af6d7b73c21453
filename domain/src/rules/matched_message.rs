//! Which of the lead's messages made a condition match.

use std::{cell::OnceCell, cmp::Reverse};

use chrono::{DateTime, Utc};
use smol_str::SmolStr;

use super::{Comparison, Condition, Lead, RuleOutcome::Matched, element, value::FieldValue};
use crate::lead::{Conversation, Message, Sender, Snapshot};

/// The lead's messages, for a binary search: a test is run on the later half of them together, then on half of the
/// half that passes, and so on. Running thousands of phrases on each of 50 messages would be too slow.
pub(super) struct LeadMessages<'a> {
    latest_first: Vec<(&'a Conversation, &'a Message)>,
    /// The text of each later half, by the position at which it ends. No two halves end at the same one.
    later_halves: Vec<OnceCell<FieldValue<'a>>>,
}

impl<'a> LeadMessages<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let mut latest_first: Vec<_> = (snapshot.conversations.iter())
            .flat_map(|conversation| conversation.messages.iter().map(move |message| (conversation, message)))
            .filter(|(_, message)| message.sender == Sender::Lead)
            .collect();
        latest_first.sort_by_key(|(_, message)| Reverse(message.sent_at));
        Self { later_halves: latest_first.iter().map(|_| OnceCell::new()).collect(), latest_first }
    }

    /// Returns the latest message whose text `passes`. There must be one.
    fn latest(
        &self,
        separators: &[SmolStr],
        passes: impl Fn(&FieldValue) -> bool,
    ) -> Option<(&'a Conversation, &'a Message)> {
        let (mut start, mut end) = (0, self.latest_first.len());
        while end - start > 1 {
            let middle = start.midpoint(end);
            let later_half = self.later_halves[middle].get_or_init(|| {
                let mut elements = Vec::new();
                for text in self.latest_first[start..middle].iter().flat_map(|(_, message)| &message.content)
                {
                    element::collect_text(text, &mut elements);
                }
                FieldValue::new(elements, separators, None)
            });
            (start, end) = if passes(later_half) { (start, middle) } else { (middle, end) };
        }
        self.latest_first.get(start).copied()
    }
}

impl<'a> Lead<'a> {
    /// Returns the latest message that passes the test of a comparison on `activity.lead_text`. Under a negative
    /// operator, that is the message that keeps the comparison from matching.
    pub fn matched_message(&self, comparison: &Comparison) -> Option<(&'a Conversation, &'a Message)> {
        let passes = |text: &FieldValue| {
            let text = text.split_by(comparison.separator.as_ref());
            // Blank text passes `eq false`, but no message makes it so.
            !text.elements().is_empty() && text.outcome(&comparison.test, &self.context) == Matched
        };
        if !comparison.field.is_lead_text() || !passes(self.value(&comparison.field)) {
            return None;
        }
        let messages = self.messages.get_or_init(|| LeadMessages::new(self.snapshot));
        messages.latest(self.context.config.separators_of(&comparison.field), passes)
    }

    /// Returns the time of the latest message that helped `condition` to match. An `all` that failed did not help,
    /// even if some of its parts matched.
    pub(super) fn latest_match_time(&self, condition: &Condition) -> Option<DateTime<Utc>> {
        match condition {
            Condition::Simple(comparison) if !comparison.can_match_a_message() => None,
            Condition::Simple(comparison) => Some(self.matched_message(comparison)?.1.sent_at),
            Condition::All(_) if self.meets(condition) != Matched => None,
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().filter_map(|part| self.latest_match_time(part)).max()
            }
        }
    }
}
