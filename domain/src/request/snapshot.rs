//! What the caller knew about the lead, and when.

use std::collections::HashSet;

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use strum::{Display, EnumString};

use super::{limits::*, node::Node};
use crate::{
    ids::{ItemId, SubjectRef},
    json::{Json, Object},
    moment,
};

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

    pub(super) fn read(node: &Node) -> Option<Self> {
        node.object(&["captured_at", "lead_profile", "conversations"])?;
        node.at_most(MAX_SNAPSHOT_BYTES, node.json.compact_len(), "bytes as compact UTF-8 JSON");
        let captured_at = read_captured_at(&node.field("captured_at"));
        let lead_profile = read_profile(&node.field("lead_profile"));
        let conversations =
            node.field("conversations").optional(|list| read_conversations(list, captured_at));
        Some(Self {
            captured_at: captured_at?,
            lead_profile: lead_profile?,
            conversations: conversations?.unwrap_or_default(),
        })
    }
}

fn read_captured_at(node: &Node) -> Option<DateTime<Utc>> {
    let time = node.as_text().and_then(moment::parse_rfc3339);
    node.require(time, "expected an RFC 3339 time, such as 2026-09-30T08:00:00Z")
}

fn read_profile(node: &Node) -> Option<Object> {
    let Json::Object(profile) = node.json else { return node.refuse("expected an object with ems_lead_id") };
    node.at_most(MAX_PROFILE_DEPTH, node.json.depth(), "levels of nesting");
    node.field("ems_lead_id").text_id::<SubjectRef>()?;
    Some(profile.clone())
}

fn read_conversations(node: &Node, captured_at: Option<DateTime<Utc>>) -> Option<Vec<Conversation>> {
    let mut ids = HashSet::new();
    let conversations = node.list_of_at_most(MAX_CONVERSATIONS, "conversations", |item| {
        Conversation::read(item, &mut ids, captured_at)
    })?;

    let messages = || conversations.iter().flat_map(|conversation| &conversation.messages);
    let characters = messages().flat_map(|message| &message.content).map(|text| text.chars().count()).sum();
    node.at_most(MAX_MESSAGES, messages().count(), "messages in all");
    node.at_most(MAX_CONTENT_CHARS, characters, "characters of content in all");
    Some(conversations)
}

impl Conversation {
    fn read(node: &Node, ids: &mut HashSet<ItemId>, captured_at: Option<DateTime<Utc>>) -> Option<Self> {
        node.object(&["id", "channel", "messages"])?;
        let id = node.field("id").unique_id(ids, "the conversations");
        let channel = node.field("channel").optional(|channel| channel.text().map(str::to_owned));
        let mut message_ids = HashSet::new();
        let messages = node.field("messages").list(|item| Message::read(item, &mut message_ids, captured_at));
        Some(Self { id: id?, channel: channel?, messages: messages? })
    }
}

impl Message {
    fn read(node: &Node, ids: &mut HashSet<ItemId>, captured_at: Option<DateTime<Utc>>) -> Option<Self> {
        node.object(&["id", "sender", "sent_at", "content"])?;
        let id = node.field("id").unique_id(ids, "the conversation's messages");
        let sender = read_sender(&node.field("sender"));
        let sent_at = read_sent_at(&node.field("sent_at"), captured_at);
        let content = node.field("content").optional(|content| content.text().map(str::to_owned));
        Some(Self { id: id?, sender: sender?, sent_at: sent_at?, content: content? })
    }
}

fn read_sender(node: &Node) -> Option<Sender> {
    let sender = node.as_text().and_then(|name| name.parse().ok());
    node.require(sender, "expected one of lead, agent, bot, system")
}

fn read_sent_at(node: &Node, captured_at: Option<DateTime<Utc>>) -> Option<DateTime<Utc>> {
    let sent_at = match node.json {
        Json::Text(text) => moment::parse_rfc3339(text),
        Json::Number(seconds) => moment::from_unix_seconds(seconds),
        _ => None,
    };
    let sent_at = node.require(sent_at, "expected an RFC 3339 time, or Unix seconds as a number")?;
    match captured_at? - sent_at {
        age if age > TimeDelta::days(MAX_MESSAGE_AGE_DAYS) => node
            .refuse(format_args!("expected a time at most {MAX_MESSAGE_AGE_DAYS} days before captured_at")),
        age if age < -MAX_CLOCK_SKEW => {
            let minutes = MAX_CLOCK_SKEW.num_minutes();
            node.refuse(format_args!("expected a time at most {minutes} minutes after captured_at"))
        }
        _ => Some(sent_at),
    }
}
