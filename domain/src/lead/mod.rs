//! The snapshot: what the caller knew about the lead, and when.

mod own_text;

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::{Display, EnumString};

pub use self::own_text::OwnText;
use crate::values::{ids::ItemId, json::Object, text};

#[derive(Clone, Serialize)]
pub struct Snapshot {
    /// Every age is measured from here, so a request means the same on any day.
    pub captured_at: DateTime<Utc>,
    pub lead_profile: Object,
    pub conversations: Vec<Conversation>,
    #[serde(skip_serializing_if = "StatedActivity::is_empty")]
    pub activity: StatedActivity,
}

/// What the caller says of the lead's whole history, of which the conversations may be only the newest part. Each
/// figure that is given stands in for the one that the conversations would give.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct StatedActivity<Time = DateTime<Utc>> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_message_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_message_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_lead_message_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_lead_message_at: Option<Time>,
}

impl StatedActivity {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Serialize)]
pub struct Conversation {
    pub id: ItemId,
    pub channel: Option<String>,
    /// The messages are in the caller's order, which need not be that of time.
    pub messages: Vec<Message>,
}

#[derive(Clone, Serialize)]
pub struct Message {
    pub id: ItemId,
    pub sender: Sender,
    pub sent_at: DateTime<Utc>,
    /// The text, or `None` for an attachment.
    pub content: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Sender {
    Lead,
    Agent,
    Bot,
    System,
}

impl Message {
    /// Returns what its sender wrote, in [plain](text::plain) characters: no markup, and no quoted e-mail.
    pub fn own_text(&self) -> Option<String> {
        // A CRM may have escaped the markup, so entities are decoded first.
        let content = text::plain(self.content.as_deref()?);
        Some(text::plain(OwnText::of(&content).as_str()).into_owned())
    }
}

impl Snapshot {
    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.conversations.iter().flat_map(|conversation| &conversation.messages)
    }
}
