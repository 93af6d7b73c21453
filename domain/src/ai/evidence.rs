//! Checks the first call's answer against the snapshot, so that an invented or misleading quote goes no further.

use std::{cell::OnceCell, ops::Range};

use serde::Serialize;
use serde_json::Value;

use super::{
    Evidence, FailureCause, ModelAnswer, Prompts, Signal,
    masking::{SentText, sent_id},
    quote::Quotable,
};
use crate::{lead::Sender, values::text::fold};

const MAX_KEPT: usize = 10;

/// This limits the work that one answer can cause. The prompt asks for ten quotes.
const MAX_CHECKED: usize = 200;

/// The quotes that passed the check, in the model's order.
#[derive(Default)]
pub struct CheckedEvidence(Vec<CheckedQuote>);

struct CheckedQuote {
    /// This has the quote as the message spells it.
    evidence: Evidence,
    sent: SentQuote,
    /// Where the quote is in the folded message.
    range: Range<usize>,
}

/// A quote as the provider got it, with any placeholders.
#[derive(Serialize)]
pub(super) struct SentQuote {
    conversation_id: String,
    message_id: String,
    quote: String,
    signal: Signal,
}

impl CheckedEvidence {
    /// Keeps each well-formed item whose quote a lead or an agent wrote in the message that it names.
    pub fn read(answer: &ModelAnswer, prompts: &Prompts) -> Result<Self, FailureCause> {
        let items = answer.quotes().ok_or(FailureCause::WrongShape)?;
        let mask_contacts = prompts.mask_contacts;
        // Only a message that is quoted gets masked and prepared, and only once.
        let mut texts = Vec::new();
        for conversation in &prompts.conversations {
            let conversation_id = sent_id(&conversation.id, mask_contacts);
            for message in &conversation.messages {
                if let (Sender::Lead | Sender::Agent, Some(content)) = (message.sender, &message.content) {
                    let sent_ids = (conversation_id.clone(), sent_id(&message.id, mask_contacts));
                    texts.push((sent_ids, (&conversation.id, &message.id), content, OnceCell::new()));
                }
            }
        }
        let messages: Vec<_> = texts.iter().map(|text| (text, OnceCell::new())).collect();
        let check = |item: &Value| {
            let (conversation_id, message_id) = (id(&item["conversation_id"])?, id(&item["message_id"])?);
            let signal: Signal = item["signal"].as_str()?.trim().parse().ok()?;
            let ((_, ids, content, text), quotable) =
                messages.iter().find(|((sent, ..), _)| sent.0 == conversation_id && sent.1 == message_id)?;
            let text = text.get_or_init(|| SentText::new(content, mask_contacts, None));
            let found = quotable.get_or_init(|| Quotable::new(text)).find(item["quote"].as_str()?)?;
            Some(CheckedQuote {
                evidence: Evidence {
                    conversation_id: ids.0.clone(),
                    message_id: ids.1.clone(),
                    quote: found.original.to_owned(),
                    signal,
                },
                sent: SentQuote { conversation_id, message_id, quote: found.sent.to_owned(), signal },
                range: found.range,
            })
        };

        let mut kept: Vec<CheckedQuote> = Vec::new();
        for quote in items.iter().take(MAX_CHECKED).filter_map(check) {
            if !kept.iter().any(|earlier| quote.repeats(earlier)) {
                kept.push(quote);
            }
            if kept.len() == MAX_KEPT {
                break;
            }
        }
        Ok(Self(kept))
    }

    /// Returns the evidence for the second call, which must not reveal what the first call masked.
    pub(super) fn for_provider(&self) -> Vec<&SentQuote> {
        self.0.iter().map(|it| &it.sent).collect()
    }

    /// Returns the evidence for the result.
    pub fn into_stored(self) -> Vec<Evidence> {
        self.0.into_iter().map(|it| it.evidence).collect()
    }
}

impl CheckedQuote {
    /// Returns true for the same words, or for mostly the same passage with the same signal. An objection inside
    /// a longer positive quote is not a repeat.
    fn repeats(&self, earlier: &Self) -> bool {
        let (this, that) = (&self.evidence, &earlier.evidence);
        let shared =
            self.range.end.min(earlier.range.end).saturating_sub(self.range.start.max(earlier.range.start));
        let is_same_passage = (&this.conversation_id, &this.message_id)
            == (&that.conversation_id, &that.message_id)
            && 2 * shared > self.range.len().min(earlier.range.len());
        (is_same_passage && this.signal == that.signal) || fold(&this.quote) == fold(&that.quote)
    }
}

/// Accepts a number too: shown the id `"7"`, a model may answer `7`.
fn id(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
