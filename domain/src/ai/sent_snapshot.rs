//! The snapshot as a provider gets it: JSON in few tokens, with contacts masked if the profile asks for that.
//!
//! Most of a chat's overhead is field names and the digits of its times. So a message is a list and not an object,
//! and its time has no seconds, no year, and no date unless the day has changed.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use serde::{Serialize, Serializer};

use super::{
    masking::{Label, SentText, sent_id},
    prompt_input::oldest_first,
};
use crate::{
    lead::{Message, Sender, Snapshot, StatedActivity},
    values::json::{Json, Object},
};

const NAMING_KEYS: [&str; 5] = ["name", "key", "field", "label", "type"];

#[derive(Serialize)]
pub(super) struct SentSnapshot<'a> {
    captured_at: DateTime<Utc>,
    lead_profile: SentObject<'a>,
    conversations: Vec<SentConversation<'a>>,
    #[serde(skip_serializing_if = "StatedActivity::is_empty")]
    activity: StatedActivity,
}

#[derive(Serialize)]
struct SentConversation<'a> {
    id: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    channel: Option<Cow<'a, str>>,
    messages: Vec<SentMessage<'a>>,
}

/// Id, sender, time and content, in the order that the prompts describe.
#[derive(Serialize)]
struct SentMessage<'a>(Cow<'a, str>, Sender, String, Option<Cow<'a, str>>);

impl<'a> SentSnapshot<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, mask_contacts: bool) -> Self {
        let masking = Masking { enabled: mask_contacts, label: None };
        let conversations =
            oldest_first(snapshot).into_iter().map(|(conversation, messages)| SentConversation {
                id: sent_id(&conversation.id, mask_contacts),
                channel: conversation.channel.as_deref().map(|channel| masking.apply(channel)),
                messages: sent_messages(&messages, masking),
            });
        Self {
            captured_at: snapshot.captured_at,
            lead_profile: SentObject(&snapshot.lead_profile, masking),
            conversations: conversations.collect(),
            activity: snapshot.activity,
        }
    }
}

fn sent_messages<'a>(messages: &[&'a Message], masking: Masking) -> Vec<SentMessage<'a>> {
    let mut last_day = None;
    let sent = messages.iter().map(|&Message { id, sender, sent_at, content }| {
        let is_same_day = last_day.replace(sent_at.date_naive()) == Some(sent_at.date_naive());
        let time = sent_at.format(if is_same_day { "%H:%M" } else { "%b %-d %H:%M" }).to_string();
        SentMessage(
            sent_id(id, masking.enabled),
            *sender,
            time,
            content.as_deref().map(|text| masking.apply(text)),
        )
    });
    sent.collect()
}

#[derive(Clone, Copy)]
struct Masking {
    enabled: bool,
    /// What the names of the enclosing fields say about a value's numbers.
    label: Option<Label>,
}

impl Masking {
    fn apply(self, text: &str) -> Cow<'_, str> {
        SentText::new(text, self.enabled, self.label).into_text()
    }
}

struct SentObject<'a>(&'a Object, Masking);

impl Serialize for SentObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(object, masking) = self;
        if !masking.enabled {
            return object.serialize(serializer);
        }
        // Forms send a field as `{"name": "phone_number", "values": [...]}`.
        let named_as = NAMING_KEYS.iter().find_map(|key| match object.get(key)? {
            Json::Text(name) => Label::of_field(name).filter(|&label| label != Label::Quantity),
            _ => None,
        });
        serializer.collect_map(object.iter().map(|(name, value)| {
            let label =
                Label::of_field(name).or(named_as.filter(|_| name.starts_with("value"))).or(masking.label);
            (masking.apply(name), SentValue(value, Masking { label, ..masking }))
        }))
    }
}

struct SentValue<'a>(&'a Json, Masking);

impl Serialize for SentValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(value, masking) = self;
        match value {
            Json::Text(text) => masking.apply(text).serialize(serializer),
            Json::List(items) => serializer.collect_seq(items.iter().map(|item| Self(item, masking))),
            Json::Object(object) => SentObject(object, masking).serialize(serializer),
            Json::Number(number) if number.is_integer() => {
                // A JSON number is an amount unless its field's name says otherwise.
                let masking = Masking { label: masking.label.or(Some(Label::Quantity)), ..masking };
                match masking.apply(&number.to_string()) {
                    Cow::Owned(placeholder) => placeholder.serialize(serializer),
                    Cow::Borrowed(_) => value.serialize(serializer),
                }
            }
            _ => value.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{example, parse, request, with};

    fn sent(body: &Value, mask_contacts: bool) -> Value {
        json!(SentSnapshot::new(&parse(body).unwrap().snapshot, mask_contacts))
    }

    #[test]
    fn a_message_has_a_date_only_if_the_day_has_changed() {
        let body = with(example(), "/snapshot/conversations/0/messages/0/sent_at", "2026-09-05T23:59:59Z");
        let sent = sent(&body, false);
        let messages = sent["conversations"][0]["messages"].as_array().unwrap();
        let times: Vec<_> = messages.iter().map(|message| &message[2]).collect();
        assert_eq!(times, ["Sep 5 23:59", "Sep 26 02:10", "02:14", "02:20", "02:21"]);
        assert_eq!(messages[4], json!(["m-5", "lead", "02:21", null]));
        assert_eq!(sent["conversations"][1]["messages"][0][2], "Sep 29 11:02");
    }

    #[test]
    fn the_model_is_told_of_the_whole_history_only_if_the_caller_stated_it() {
        let activity = json!({"message_count": 312, "first_lead_message_at": "2025-01-05T02:00:00Z"});
        assert_eq!(
            sent(&with(example(), "/snapshot/activity", activity.clone()), true)["activity"],
            activity
        );
        assert_eq!(sent(&example(), true).get("activity"), None);
    }

    #[test]
    fn the_profile_is_masked_at_every_depth_and_only_on_request() {
        let profile = json!({
            "ems_lead_id": "L", "budget": 123_456_789, "rate": 0.090_123_456_7, "phone": 901_234_500, "other": 84_901_234_567_u64,
            "parents": [{"note": "gọi 0901 234 567", "lan@example.com": true}], "cmnd": {"number": "273456700"},
            "form": [{"name": "phone_number", "values": ["4155550134"]}],
        });
        let body = request(profile.clone(), json!({}));
        let expected = json!({
            "ems_lead_id": "L", "budget": 123_456_789, "rate": 0.090_123_456_7, "phone": "[phone]", "other": "[phone]",
            "parents": [{"note": "gọi [phone]", "[email]": true}], "cmnd": {"number": "[id number]"},
            "form": [{"name": "phone_number", "values": ["[phone]"]}],
        });
        assert_eq!(sent(&body, true)["lead_profile"], expected);
        assert_eq!(sent(&body, false)["lead_profile"], profile);
    }
}
