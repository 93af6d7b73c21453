//! The canonical form of `snapshot`.
//!
//! Of two spellings it uses the shorter, so that the form of a snapshot at the size limit is still within the limit.

use serde::Serialize;

use super::IdForm;
use crate::{
    lead::{Conversation, Message, Sender, Snapshot, StatedActivity},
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
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<StatedActivity<Decimal>>,
}

impl<'a> SnapshotForm<'a> {
    pub fn of(Snapshot { captured_at, lead_profile, conversations, activity }: &'a Snapshot) -> Self {
        Self {
            captured_at: Moment::Instant(*captured_at).to_string(),
            lead_profile,
            conversations: conversations.iter().map(ConversationForm::of).collect(),
            activity: (!activity.is_empty()).then(|| StatedActivity {
                conversation_count: activity.conversation_count,
                message_count: activity.message_count,
                lead_message_count: activity.lead_message_count,
                agent_message_count: activity.agent_message_count,
                first_lead_message_at: activity.first_lead_message_at.map(moment::to_unix_seconds),
                last_lead_message_at: activity.last_lead_message_at.map(moment::to_unix_seconds),
            }),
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
