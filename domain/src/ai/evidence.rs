//! Checks the first call's answer against the snapshot, so that an invented or misleading quote goes no further.

use std::{cell::OnceCell, ops::Range};

use serde_json::Value;

use super::{
    AiErrorCode, Evidence, ModelAnswer, ProfileSpec, PromptInput, Signal, masking::SentText, quote::Quotable,
};
use crate::{
    lead::Sender,
    values::{ids::ItemId, text::fold},
};

const MAX_KEPT: usize = 10;

/// Limits the work that one answer can cause. The prompt asks for ten quotes.
const MAX_CHECKED: usize = 200;

/// The quotes that passed the check, in the model's order.
#[derive(Default)]
pub struct CheckedEvidence(Vec<CheckedQuote>);

struct CheckedQuote {
    /// With the quote as the message spells it.
    evidence: Evidence,
    /// The quote as the provider got it, with any placeholders.
    sent: String,
    /// Where the quote is in the folded message.
    range: Range<usize>,
}

impl CheckedEvidence {
    /// Keeps each well-formed item whose quote a lead or an agent wrote in the message that it names.
    pub fn read(answer: &ModelAnswer, input: &PromptInput, spec: &ProfileSpec) -> Result<Self, AiErrorCode> {
        let items = answer.quotes().ok_or(AiErrorCode::AiInvalidResponse)?;
        let mut texts = Vec::new();
        for conversation in &input.snapshot.conversations {
            for message in &conversation.messages {
                if let (Sender::Lead | Sender::Agent, Some(content)) = (message.sender, &message.content) {
                    let text = SentText::new(content, spec.options.mask_contacts, None);
                    texts.push(((&conversation.id, &message.id), text));
                }
            }
        }
        let messages: Vec<_> = texts.iter().map(|(ids, text)| (*ids, text, OnceCell::new())).collect();
        let check = |item: &Value| {
            let (conversation_id, message_id) = (id(&item["conversation_id"])?, id(&item["message_id"])?);
            let signal: Signal = item["signal"].as_str()?.trim().parse().ok()?;
            let (_, text, quotable) =
                messages.iter().find(|(ids, ..)| *ids == (&conversation_id, &message_id))?;
            let found = quotable.get_or_init(|| Quotable::new(text)).find(item["quote"].as_str()?)?;
            let evidence = Evidence { conversation_id, message_id, quote: found.original.to_owned(), signal };
            Some(CheckedQuote { evidence, sent: found.sent.to_owned(), range: found.range })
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
    pub(super) fn for_provider(&self) -> Vec<Evidence> {
        self.0.iter().map(|it| Evidence { quote: it.sent.clone(), ..it.evidence.clone() }).collect()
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
fn id(value: &Value) -> Option<ItemId> {
    match value {
        Value::String(text) => text.parse().ok(),
        Value::Number(number) => number.to_string().parse().ok(),
        _ => None,
    }
}
