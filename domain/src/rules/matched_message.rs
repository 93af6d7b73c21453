//! Which of the lead's messages made a condition match.

use std::cmp::Reverse;

use chrono::{DateTime, Utc};

use super::{Comparison, Condition, Lead, RuleOutcome::Matched, element, value::FieldValue};
use crate::lead::{Conversation, Message, Sender};

/// One message from the lead, as if it were all of `activity.lead_text`.
pub(super) struct LeadMessage<'a> {
    conversation: &'a Conversation,
    message: &'a Message,
    text: FieldValue<'a>,
}

impl<'a> Lead<'a> {
    /// Returns the latest message that passes the test of a comparison on `activity.lead_text`. Under a negative
    /// operator, that is the message that keeps the comparison from matching.
    pub fn matched_message(&self, comparison: &Comparison) -> Option<(&'a Conversation, &'a Message)> {
        let passes = |value: &FieldValue| {
            !value.elements().is_empty() && value.outcome(&comparison.test, &self.context) == Matched
        };
        if !comparison.field.is_lead_text() || !passes(self.compared_value(comparison)) {
            return None;
        }
        let messages = self.messages.get_or_init(|| self.read_messages(comparison));
        let found = messages.iter().find(|it| passes(it.text.split_by(comparison.separator.as_ref())))?;
        Some((found.conversation, found.message))
    }

    /// Returns the time of the latest message that helped `condition` to match. A part of it that failed as a whole
    /// did not help, even if some of its own parts matched.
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

    fn read_messages(&self, on_lead_text: &Comparison) -> Vec<LeadMessage<'a>> {
        let separators = self.context.config.separators_of(&on_lead_text.field);
        let mut messages = Vec::new();
        for conversation in &self.snapshot.conversations {
            for message in conversation.messages.iter().filter(|message| message.sender == Sender::Lead) {
                let mut elements = Vec::new();
                element::collect_text(message.content.as_deref().unwrap_or_default(), &mut elements);
                messages.push(LeadMessage {
                    conversation,
                    message,
                    text: FieldValue::new(elements, separators, None),
                });
            }
        }
        messages.sort_by_key(|it| Reverse(it.message.sent_at));
        messages
    }
}
