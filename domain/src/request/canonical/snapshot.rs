//! The canonical form of `snapshot`.
//!
//! Of two spellings it uses the shorter, so that the form of a snapshot at the size limit is still within the limit.

use serde::Serialize;

use super::IdForm;
use crate::{
    lead::{Conversation, Message, Sender, Snapshot},
    values::{
        decimal::Decimal,
        json::Object,
        moment::{self, Moment},
    },
};

#[derive(Serialize)]
pub struct SnapshotForm<'a> {
    captured_at: String,
    lead_profile: &'a Object,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conversations: Vec<ConversationForm<'a>>,
}

impl<'a> SnapshotForm<'a> {
    pub fn of(Snapshot { captured_at, lead_profile, conversations }: &'a Snapshot) -> Self {
        Self {
            captured_at: Moment::Instant(*captured_at).to_string(),
            lead_profile,
            conversations: conversations.iter().map(ConversationForm::of).collect(),
        }
    }
}

#[derive(Serialize)]
struct ConversationForm<'a> {
    id: IdForm<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    channel: Option<&'a str>,
    messages: Vec<MessageForm<'a>>,
}

impl<'a> ConversationForm<'a> {
    fn of(Conversation { id, channel, messages }: &'a Conversation) -> Self {
        Self {
            id: IdForm(id.as_str()),
            channel: channel.as_deref(),
            messages: messages.iter().map(MessageForm::of).collect(),
        }
    }
}

#[derive(Serialize)]
struct MessageForm<'a> {
    id: IdForm<'a>,
    sender: Sender,
    sent_at: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
}

impl<'a> MessageForm<'a> {
    fn of(Message { id, sender, sent_at, content }: &'a Message) -> Self {
        Self {
            id: IdForm(id.as_str()),
            sender: *sender,
            sent_at: moment::to_unix_seconds(*sent_at),
            content: content.as_deref(),
        }
    }
}
