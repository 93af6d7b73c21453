//! Parsing `snapshot`.

use std::collections::HashSet;

use chrono::{DateTime, TimeDelta, Utc};

use super::{Fault, input::Input, limits::*};
use crate::{
    lead::{Conversation, Message, Sender, Snapshot, StatedActivity},
    values::{
        decimal::Decimal,
        ids::{ItemId, SubjectRef},
        json::{Json, Object},
        moment,
    },
};

/// The period in which a snapshot's messages may have been sent.
#[derive(Clone, Copy)]
struct Window {
    /// This is `None` if the field has a fault of its own.
    captured_at: Option<DateTime<Utc>>,
    max_age: TimeDelta,
}

impl Snapshot {
    pub(super) fn read(input: &Input) -> Option<Self> {
        Self::read_with_max_age(input, TimeDelta::days(MAX_MESSAGE_AGE_DAYS))
    }

    pub(super) fn read_with_max_age(input: &Input, max_age: TimeDelta) -> Option<Self> {
        input.object(&["captured_at", "lead_profile", "conversations", "activity"])?;
        if input.body_len > MAX_SNAPSHOT_BYTES {
            input.at_most(MAX_SNAPSHOT_BYTES, input.json.compact_len(), "bytes as compact UTF-8 JSON");
        }
        let captured_at = read_captured_at(&input.field("captured_at"));
        let lead_profile = read_profile(&input.field("lead_profile"));
        let conversations = input
            .field("conversations")
            .optional(|list| read_conversations(list, Window { captured_at, max_age }));
        let activity = input.field("activity").optional(|it| StatedActivity::read(it, captured_at));
        Some(Self {
            captured_at: captured_at?,
            lead_profile: lead_profile?,
            conversations: conversations?.unwrap_or_default(),
            activity: activity?.unwrap_or_default(),
        })
    }
}

impl StatedActivity {
    fn read(input: &Input, captured_at: Option<DateTime<Utc>>) -> Option<Self> {
        const COUNTS: [&str; 4] =
            ["conversation_count", "message_count", "lead_message_count", "agent_message_count"];
        const TIMES: [&str; 2] = ["first_lead_message_at", "last_lead_message_at"];
        input.object(&[&COUNTS[..], &TIMES].concat())?;
        let count = |it: &Input| it.integer(0..=i32::MAX).map(i32::unsigned_abs);
        let [conversations, messages, from_lead, from_agent] =
            COUNTS.map(|key| input.field(key).optional(count));
        let [first, last] = TIMES.map(|key| input.field(key).optional(|it| read_past_time(it, captured_at)));
        if first.flatten().zip(last.flatten()).is_some_and(|(first, last)| first > last) {
            input
                .field(TIMES[0])
                .report(Fault::TimeOutOfRange, "expected a time that is not after last_lead_message_at");
        }
        Some(Self {
            conversation_count: conversations?,
            message_count: messages?,
            lead_message_count: from_lead?,
            agent_message_count: from_agent?,
            first_lead_message_at: first?,
            last_lead_message_at: last?,
        })
    }
}

fn read_captured_at(input: &Input) -> Option<DateTime<Utc>> {
    let time = input.as_text().and_then(moment::parse_rfc3339);
    input.require(time, Fault::InvalidTime, "expected an RFC 3339 time, such as 2026-09-30T08:00:00Z")
}

fn read_profile(input: &Input) -> Option<Object> {
    let Json::Object(profile) = input.json else {
        return input.refuse(Fault::ExpectedObject, "expected an object with ems_lead_id");
    };
    input.at_most(MAX_PROFILE_DEPTH, input.json.depth(), "levels of nesting");
    input.field("ems_lead_id").text_id::<SubjectRef>()?;
    Some(profile.clone())
}

fn read_conversations(input: &Input, window: Window) -> Option<Vec<Conversation>> {
    let mut ids = HashSet::new();
    let conversations = input.list_of_at_most(MAX_CONVERSATIONS, "conversations", |item| {
        Conversation::read(item, &mut ids, window)
    })?;

    let messages = || conversations.iter().flat_map(|conversation| &conversation.messages);
    let characters = messages().flat_map(|message| &message.content).map(|text| text.chars().count()).sum();
    input.at_most(MAX_MESSAGES, messages().count(), "messages in all");
    input.at_most(MAX_CONTENT_CHARS, characters, "characters of content in all");
    Some(conversations)
}

impl Conversation {
    fn read(input: &Input, ids: &mut HashSet<ItemId>, window: Window) -> Option<Self> {
        input.object(&["id", "channel", "messages"])?;
        let id = input.field("id").unique_id(ids, "the conversations");
        let channel = input.field("channel").optional(|channel| channel.text().map(str::to_owned));
        let mut message_ids = HashSet::with_capacity(input.field("messages").count().min(MAX_MESSAGES));
        let messages = input.field("messages").list(|item| Message::read(item, &mut message_ids, window));
        Some(Self { id: id?, channel: channel?, messages: messages? })
    }
}

impl Message {
    fn read(input: &Input, ids: &mut HashSet<ItemId>, window: Window) -> Option<Self> {
        input.object(&["id", "sender", "sent_at", "content"])?;
        let id = input.field("id").unique_id(ids, "the conversation's messages");
        let sender = read_sender(&input.field("sender"));
        let sent_at = read_sent_at(&input.field("sent_at"), window);
        let content = input.field("content").optional(|content| content.text().map(str::to_owned));
        Some(Self { id: id?, sender: sender?, sent_at: sent_at?, content: content? })
    }
}

fn read_sender(input: &Input) -> Option<Sender> {
    let sender = input.as_text().and_then(|name| name.parse().ok());
    input.require(sender, Fault::UnknownChoice, "expected one of lead, agent, bot, system")
}

/// Accepts the numbers that, as milliseconds, fall in the years 1973 to 5138. As seconds they would all be later.
fn is_unix_milliseconds(number: &Decimal) -> bool {
    number.to_units(0).is_some_and(|whole| (10_i128.pow(11)..10_i128.pow(14)).contains(&whole))
}

fn read_sent_at(input: &Input, Window { captured_at, max_age }: Window) -> Option<DateTime<Utc>> {
    let sent_at = read_past_time(input, captured_at)?;
    input.require(
        (captured_at? - sent_at <= max_age).then_some(sent_at),
        Fault::TimeOutOfRange,
        format_args!("expected a time at most {} days before captured_at", max_age.num_days()),
    )
}

fn read_past_time(input: &Input, captured_at: Option<DateTime<Utc>>) -> Option<DateTime<Utc>> {
    let time = match input.json {
        Json::Text(text) => moment::parse_rfc3339(text),
        Json::Number(number) if is_unix_milliseconds(number) => {
            return input.refuse(
                Fault::InvalidTime,
                "expected Unix seconds, but this looks like milliseconds; divide it by 1000",
            );
        }
        Json::Number(seconds) => moment::from_unix_seconds(seconds),
        _ => None,
    };
    let time =
        input.require(time, Fault::InvalidTime, "expected an RFC 3339 time, or Unix seconds as a number")?;
    input.require(
        (time - captured_at? <= MAX_CLOCK_SKEW).then_some(time),
        Fault::TimeOutOfRange,
        format_args!("expected a time at most {} minutes after captured_at", MAX_CLOCK_SKEW.num_minutes()),
    )
}
