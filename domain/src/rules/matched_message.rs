//! Which of the lead's messages made a condition match.

use std::cell::OnceCell;

use chrono::{DateTime, Utc};
use smol_str::SmolStr;

use super::{
    Comparison, Condition, Lead,
    RuleOutcome::Matched,
    Test, element,
    mentions::{Finding, WordIndex},
    value::FieldValue,
};
use crate::{
    lead::{Conversation, Message, Sender, Snapshot},
    values::text,
};

type MessageRef<'a> = (&'a Conversation, &'a Message);

/// The lead's messages in the order of time, which the field `activity.lead_text` does not keep.
pub(super) struct LeadMessages<'a> {
    oldest_first: Vec<MessageRef<'a>>,
    /// The text of each later half of a binary search, by the position at which it starts. No two start at the same.
    later_halves: Vec<OnceCell<FieldValue<'a>>>,
    /// The words of the messages, first whole and then split by each `separator` that a condition has.
    words: Vec<(Option<&'a SmolStr>, OnceCell<MessageWords>)>,
}

struct MessageWords {
    index: WordIndex,
    /// The position in `oldest_first` of the message that each text of the index is from.
    messages: Vec<usize>,
}

impl<'a> LeadMessages<'a> {
    fn new(snapshot: &'a Snapshot, separators: &'a [SmolStr]) -> Self {
        let mut oldest_first: Vec<_> = (snapshot.conversations.iter())
            .flat_map(|conversation| conversation.messages.iter().map(move |message| (conversation, message)))
            .filter(|(_, message)| message.sender == Sender::Lead)
            .collect();
        oldest_first.sort_by_key(|(_, message)| message.sent_at);
        let separators = [None].into_iter().chain(separators.iter().map(Some));
        Self {
            later_halves: oldest_first.iter().map(|_| OnceCell::new()).collect(),
            words: separators.map(|separator| (separator, OnceCell::new())).collect(),
            oldest_first,
        }
    }

    fn words(&self, separator: Option<&SmolStr>) -> Option<&MessageWords> {
        let (_, words) = self.words.iter().find(|(known, _)| *known == separator)?;
        Some(words.get_or_init(|| {
            let (mut texts, mut messages) = (Vec::new(), Vec::new());
            for (position, (_, message)) in self.oldest_first.iter().enumerate() {
                let Some(own) = message.own_text() else { continue };
                match separator {
                    Some(separator) => texts.extend(own.split(&*text::plain(separator)).map(str::to_owned)),
                    None => texts.push(own),
                }
                messages.resize(texts.len(), position);
            }
            MessageWords { index: WordIndex::new(texts), messages }
        }))
    }

    /// Returns the latest message whose text `passes`. There must be one.
    ///
    /// The test is run on the later half of the messages together, then on half of the half that passes, and so on.
    /// Running thousands of texts on each of 50 messages would be too slow.
    fn latest(&self, separators: &[SmolStr], passes: impl Fn(&FieldValue) -> bool) -> Option<MessageRef<'a>> {
        let (mut start, mut end) = (0, self.oldest_first.len());
        while end - start > 1 {
            let middle = start.midpoint(end);
            let later_half = self.later_halves[middle].get_or_init(|| {
                let mut elements = Vec::new();
                for text in
                    self.oldest_first[middle..end].iter().filter_map(|(_, message)| message.own_text())
                {
                    element::collect_text(&text, &mut elements);
                }
                FieldValue::new(elements, separators, None)
            });
            (start, end) = if passes(later_half) { (middle, end) } else { (start, middle) };
        }
        self.oldest_first.get(start).copied()
    }
}

impl<'a> Lead<'a> {
    /// Returns the latest message that passes the test of a comparison on `activity.lead_text`. Under a negative
    /// operator, that is the message that keeps the comparison from matching.
    pub fn matched_message(&self, comparison: &Comparison) -> Option<MessageRef<'a>> {
        match self.mention_in_chat(comparison) {
            Some(Finding::Stands(message)) => return Some(message),
            Some(_) => return None,
            None => {}
        }
        let passes = |text: &FieldValue| {
            let text = text.split_by(comparison.separator.as_ref());
            // Blank text passes `eq false`, but no message makes it so.
            !text.elements().is_empty() && text.outcome(&comparison.test, &self.context) == Matched
        };
        if !comparison.field.is_lead_text() || !passes(self.value(&comparison.field)) {
            return None;
        }
        self.messages(comparison).latest(self.context.config.separators_of(&comparison.field), passes)
    }

    /// Returns the message in which the lead took back what a `mentions` on `activity.lead_text` looks for.
    pub fn withdrawing_message(&self, comparison: &Comparison) -> Option<MessageRef<'a>> {
        if let Finding::Withdrawn(message) = self.mention_in_chat(comparison)? { Some(message) } else { None }
    }

    /// Returns `None` unless the comparison is a `mentions` or `not_mentions` on `activity.lead_text`.
    pub(super) fn mention_in_chat(&self, comparison: &Comparison) -> Option<Finding<MessageRef<'a>>> {
        let (Test::Mentions(mentions), true) = (&comparison.test, comparison.field.is_lead_text()) else {
            return None;
        };
        let messages = self.messages(comparison);
        let words = messages.words(comparison.separator.as_ref())?;
        Some(words.index.find(mentions).map(|text| messages.oldest_first[words.messages[text]]))
    }

    fn messages(&self, comparison: &Comparison) -> &LeadMessages<'a> {
        let config = self.context.config;
        self.messages
            .get_or_init(|| LeadMessages::new(self.snapshot, config.separators_of(&comparison.field)))
    }

    /// Returns the time of the latest message that made `condition` match.
    pub(super) fn latest_match_time(&self, condition: &Condition) -> Option<DateTime<Utc>> {
        let on_messages =
            self.matched_comparisons(condition).into_iter().filter(|it| it.can_match_a_message());
        on_messages.filter_map(|it| Some(self.matched_message(it)?.1.sent_at)).max()
    }
}
