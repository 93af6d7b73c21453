//! The fields that a rule can read.

use chrono::{DateTime, Utc};
use smol_str::SmolStr;
use strum::{EnumString, VariantNames};

use crate::{
    lead::{Message, Sender, Snapshot},
    values::{decimal::Decimal, json::Json, moment::Moment},
};

pub(super) const PROFILE_PREFIX: &str = "lead_profile.";

/// `lead_profile.<path>` or `activity.<name>`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    /// The name with a final dot, so that in sorted order a path is followed directly by the paths below it.
    dotted: SmolStr,
    activity: Option<Activity>,
}

/// A fact about the messages of a snapshot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Activity {
    ConversationCount,
    MessageCount,
    LeadMessageCount,
    AgentMessageCount,
    FirstLeadMessageAt,
    LastLeadMessageAt,
    Channels,
    LeadText,
    /// The time of the latest message that made a rule match. Only `decay` can read it.
    MatchedMessageAt,
}

impl Field {
    pub fn parse(name: &str) -> Option<Self> {
        let activity = match name.strip_prefix(PROFILE_PREFIX) {
            Some("") => return None,
            Some(_) => None,
            None => Some(name.strip_prefix("activity.")?.parse().ok()?),
        };
        Some(Self { dotted: [name, "."].into_iter().collect(), activity })
    }

    pub fn as_str(&self) -> &str {
        &self.dotted[..self.dotted.len() - 1]
    }

    /// Returns what follows `lead_profile.`, or `None` for an activity.
    pub fn profile_path(&self) -> Option<&str> {
        self.as_str().strip_prefix(PROFILE_PREFIX)
    }

    pub fn may_hold_a_time(&self) -> bool {
        use Activity::*;
        matches!(self.activity, None | Some(FirstLeadMessageAt | LastLeadMessageAt | MatchedMessageAt))
    }

    pub fn can_be_compared(&self) -> bool {
        !self.is_matched_message_at()
    }

    pub fn is_matched_message_at(&self) -> bool {
        self.activity == Some(Activity::MatchedMessageAt)
    }

    pub(super) fn is_lead_text(&self) -> bool {
        self.activity == Some(Activity::LeadText)
    }

    pub fn activity(&self) -> Option<Activity> {
        self.activity
    }

    pub(super) fn dotted(&self) -> &[u8] {
        self.dotted.as_bytes()
    }
}

impl Activity {
    pub(super) fn of(self, snapshot: &Snapshot) -> Json {
        let from = |sender| snapshot.messages().filter(move |message| message.sender == sender);
        let lead_times = || from(Sender::Lead).map(|message| message.sent_at);
        let count = |stated: Option<u32>, own: usize| {
            Json::Number(Decimal::from_units(stated.map_or(own as i128, i128::from), 0))
        };
        let time = |time: Option<DateTime<Utc>>| {
            time.map_or(Json::Null, |time| Json::Text(Moment::Instant(time).to_string().into()))
        };
        let stated = &snapshot.activity;
        match self {
            Self::ConversationCount => count(stated.conversation_count, snapshot.conversations.len()),
            Self::MessageCount => count(stated.message_count, snapshot.messages().count()),
            Self::LeadMessageCount => count(stated.lead_message_count, from(Sender::Lead).count()),
            Self::AgentMessageCount => count(stated.agent_message_count, from(Sender::Agent).count()),
            Self::FirstLeadMessageAt => time(stated.first_lead_message_at.or_else(|| lead_times().min())),
            Self::LastLeadMessageAt => time(stated.last_lead_message_at.or_else(|| lead_times().max())),
            Self::Channels => texts(snapshot.conversations.iter().flat_map(|it| &it.channel)),
            Self::LeadText => texts(from(Sender::Lead).filter_map(Message::own_text)),
            // It differs from rule to rule, so `Lead::decay_start` works it out.
            Self::MatchedMessageAt => Json::Null,
        }
    }
}

fn texts(texts: impl Iterator<Item = impl AsRef<str>>) -> Json {
    Json::List(texts.map(|text| Json::Text(text.as_ref().into())).collect())
}
