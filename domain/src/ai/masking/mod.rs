//! Replaces phone numbers, e-mail addresses and ID numbers with placeholders.
//!
//! Contacts are looked for in folded text, so full-width digits, invisible marks and HTML entities hide none.

mod candidate;
mod digits;
mod emails;
mod escapes;
mod label;
mod numbers;

use std::{
    borrow::Cow,
    hash::{BuildHasher, RandomState},
    ops::Range,
    sync::LazyLock,
};

pub(super) use label::Label;

use self::escapes::Unescaped;
use crate::values::{
    ids::ItemId,
    text::{Folded, fold},
};

/// No contact is shorter than this, in bytes.
const SHORTEST_CONTACT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Contact {
    Phone,
    Email,
    IdNumber,
}

impl Contact {
    fn placeholder(self) -> &'static str {
        match self {
            Self::Phone => "[phone]",
            Self::Email => "[email]",
            Self::IdNumber => "[id number]",
        }
    }
}

/// A text as the provider gets it, which remembers where each part came from.
pub(super) struct SentText<'a> {
    original: &'a str,
    sent: Cow<'a, str>,
    replacements: Vec<Replacement>,
}

struct Replacement {
    original: Range<usize>,
    sent: Range<usize>,
}

impl<'a> SentText<'a> {
    /// Masks the text if `mask_contacts` is true. `label` is what the name of its field says about its numbers.
    pub(super) fn new(original: &'a str, mask_contacts: bool, label: Option<Label>) -> Self {
        let contacts = if mask_contacts { contacts_in(original, label) } else { Vec::new() };
        if contacts.is_empty() {
            return Self { original, sent: original.into(), replacements: Vec::new() };
        }
        let (mut sent, mut replacements, mut copied) = (String::new(), Vec::new(), 0);
        for (range, contact) in contacts {
            // Contacts can overlap: 0901234567@example.com is also found as a phone number.
            if range.end <= copied {
                continue;
            }
            let range = range.start.max(copied)..range.end;
            sent.push_str(&original[copied..range.start]);
            let start = sent.len();
            sent.push_str(contact.placeholder());
            copied = range.end;
            replacements.push(Replacement { original: range, sent: start..sent.len() });
        }
        sent.push_str(&original[copied..]);
        Self { original, sent: sent.into(), replacements }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.sent
    }

    pub(super) fn into_text(self) -> Cow<'a, str> {
        self.sent
    }

    /// Returns the original of a part of the sent text. Part of a placeholder stands for the whole contact.
    pub(super) fn original(&self, sent: Range<usize>) -> &'a str {
        let start = match self.replacements.iter().rfind(|it| it.sent.start <= sent.start) {
            Some(it) if sent.start < it.sent.end => it.original.start,
            Some(it) => it.original.end + (sent.start - it.sent.end),
            None => sent.start,
        };
        let end = match self.replacements.iter().rfind(|it| it.sent.start < sent.end) {
            Some(it) => it.original.end + sent.end.saturating_sub(it.sent.end),
            None => sent.end,
        };
        &self.original[start..end]
    }
}

/// Returns the id of a conversation or message as the provider gets it. Some channels use the customer's number or
/// address as an id. A placeholder would not tell two of those apart, so each gets an alias that cannot be traced back.
pub(super) fn sent_id(id: &ItemId, mask_contacts: bool) -> Cow<'_, str> {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    if mask_contacts && !contacts_in(id.as_str(), Some(Label::Quantity)).is_empty() {
        format!("id-{:08x}", HASHER.hash_one(id) >> 32).into()
    } else {
        id.as_str().into()
    }
}

/// Returns the contacts by where they start in `original`, the longest first. They may overlap.
fn contacts_in(original: &str, label: Option<Label>) -> Vec<(Range<usize>, Contact)> {
    // Most texts have no contact, and `fold` is many times faster than a `Folded`, which maps every byte back.
    if original.len() < SHORTEST_CONTACT || contacts_in_folded(&fold(original), label).is_empty() {
        return Vec::new();
    }
    let folded = Folded::new(original);
    let mut contacts = contacts_in_folded(folded.as_str(), label);
    contacts.iter_mut().for_each(|(range, _)| *range = folded.original_range(range.clone()));
    contacts.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    contacts
}

/// Looks at the text both as it is and with its escapes decoded, since a `%` may also be a percent sign.
fn contacts_in_folded(text: &str, label: Option<Label>) -> Vec<(Range<usize>, Contact)> {
    let find = |text: &str| -> Vec<_> {
        emails::find(text).map(|range| (range, Contact::Email)).chain(numbers::find(text, label)).collect()
    };
    let mut contacts = find(text);
    if let Some(unescaped) = Unescaped::of(text) {
        let found = find(&unescaped.text).into_iter();
        contacts.extend(found.map(|(range, contact)| (unescaped.escaped_range(range), contact)));
    }
    contacts
}

#[cfg(test)]
mod tests;
