//! The snapshot: what the caller knew about the lead, and when.

use chrono::{DateTime, Utc};
use serde::Serialize;
use strum::{Display, EnumString};

use crate::values::{ids::ItemId, json::Object};

#[derive(Clone, Serialize)]
pub struct Snapshot {
    /// Every age is measured from here, so a request means the same on any day.
    pub captured_at: DateTime<Utc>,
    pub lead_profile: Object,
    pub conversations: Vec<Conversation>,
}

#[derive(Clone, Serialize)]
pub struct Conversation {
    pub id: ItemId,
    pub channel: Option<String>,
    /// In the caller's order, which need not be that of time.
    pub messages: Vec<Message>,
}

#[derive(Clone, Serialize)]
pub struct Message {
    pub id: ItemId,
    pub sender: Sender,
    pub sent_at: DateTime<Utc>,
    /// `None` for an attachment.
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

impl Snapshot {
    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.conversations.iter().flat_map(|conversation| &conversation.messages)
    }
}
