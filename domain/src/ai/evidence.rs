//! Checks the first pass's answer against the snapshot, so that an invented quote goes no further.

use std::collections::HashMap;

use serde_json::Value;

use super::{AiErrorCode, Evidence, ModelAnswer, Signal, quote::Quotable};
use crate::{lead::Snapshot, values::ids::ItemId};

const MAX_ITEMS: usize = 10;
const MAX_QUOTE_CHARS: usize = 300;

type Messages<'a> = HashMap<(&'a ItemId, &'a ItemId), Quotable<'a>>;

/// The items that are well formed and whose quote is in the message they name.
pub fn checked_evidence(answer: &ModelAnswer, snapshot: &Snapshot) -> Result<Vec<Evidence>, AiErrorCode> {
    let items = answer.quotes().ok_or(AiErrorCode::AiInvalidResponse)?;
    let mut messages = Messages::new();
    for conversation in &snapshot.conversations {
        for message in &conversation.messages {
            if let Some(content) = &message.content {
                messages.insert((&conversation.id, &message.id), Quotable::new(content));
            }
        }
    }
    Ok(items.iter().filter_map(|item| check(item, &messages)).take(MAX_ITEMS).collect())
}

fn check(item: &Value, messages: &Messages) -> Option<Evidence> {
    let (conversation_id, message_id) = (id(&item["conversation_id"])?, id(&item["message_id"])?);
    let signal = item["signal"].as_str()?.trim().parse::<Signal>().ok()?;
    let quote = messages.get(&(&conversation_id, &message_id))?.find(item["quote"].as_str()?)?;
    let quote = quote.chars().take(MAX_QUOTE_CHARS).collect();
    Some(Evidence { conversation_id, message_id, quote, signal })
}

/// Shown the id `"7"`, a model may well answer `7`.
fn id(value: &Value) -> Option<ItemId> {
    match value {
        Value::String(text) => text.parse().ok(),
        Value::Number(number) => number.to_string().parse().ok(),
        _ => None,
    }
}
