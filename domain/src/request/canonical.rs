//! The one spelling of a request: what is stored, and what its fingerprint is taken over.
//!
//! **This form is frozen**, because fingerprints are stored. A field added later must be left out at its
//! default. Where a snapshot's value has two spellings the shorter is used, so that the canonical form of a
//! snapshot at the size limit is still a valid request.

use std::{borrow::Cow, fmt, ops::Not};

use chrono_tz::Tz;
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::ScoringRequest;
use crate::{
    lead::{Conversation, Sender},
    rules::{Comparison, Condition, Operator, Rule, ScoringConfig, Test, ThousandsSeparator},
    values::{
        decimal::Decimal,
        ids::RequestId,
        json::{Json, Object},
        moment::{self, Moment},
    },
};

/// SHA-256 of the canonical form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub [u8; 32]);

#[derive(Clone)]
pub struct Canonical {
    /// Itself a valid request, with the same fingerprint.
    pub json: String,
    pub fingerprint: Fingerprint,
}

impl ScoringRequest {
    pub fn canonical(&self) -> Canonical {
        let form = RequestForm {
            request_id: self.request_id,
            account_id: self.account_id.as_str(),
            subject_ref: self.subject_ref.as_str(),
            snapshot: SnapshotForm {
                captured_at: Moment::Instant(self.snapshot.captured_at).to_string(),
                lead_profile: &self.snapshot.lead_profile,
                conversations: self.snapshot.conversations.iter().map(conversation_form).collect(),
            },
            scoring_config: config_form(&self.scoring_config),
        };
        let json = serde_json::to_string(&form).expect("the form has only text keys and valid numbers");
        Canonical { fingerprint: Fingerprint(Sha256::digest(&json).into()), json }
    }
}

/// Only the fingerprint: the rest is customers' text.
impl fmt::Debug for Canonical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canonical").field("fingerprint", &self.fingerprint).finish_non_exhaustive()
    }
}

#[derive(Serialize)]
struct RequestForm<'a> {
    request_id: RequestId,
    account_id: &'a str,
    subject_ref: &'a str,
    snapshot: SnapshotForm<'a>,
    scoring_config: ConfigForm<'a>,
}

#[derive(Serialize)]
struct SnapshotForm<'a> {
    captured_at: String,
    lead_profile: &'a Object,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conversations: Vec<ConversationForm<'a>>,
}

#[derive(Serialize)]
struct ConversationForm<'a> {
    id: IdForm<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    channel: Option<&'a str>,
    messages: Vec<MessageForm<'a>>,
}

#[derive(Serialize)]
struct MessageForm<'a> {
    id: IdForm<'a>,
    sender: Sender,
    sent_at: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
}

fn conversation_form(conversation: &Conversation) -> ConversationForm<'_> {
    let messages = conversation.messages.iter().map(|message| MessageForm {
        id: IdForm(message.id.as_str()),
        sender: message.sender,
        sent_at: moment::to_unix_seconds(message.sent_at),
        content: message.content.as_deref(),
    });
    ConversationForm {
        id: IdForm(conversation.id.as_str()),
        channel: conversation.channel.as_deref(),
        messages: messages.collect(),
    }
}

/// An integer where one reads back as this id, and otherwise text.
struct IdForm<'a>(&'a str);

impl Serialize for IdForm<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Decimal::parse_plain(self.0) {
            Some(number) if number.is_integer() && number.to_string() == self.0 => {
                number.serialize(serializer)
            }
            _ => serializer.serialize_str(self.0),
        }
    }
}

#[derive(Serialize)]
struct ConfigForm<'a> {
    version: IdForm<'a>,
    rule_weight: Decimal,
    ai_weight: Decimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    timezone: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thousands_separator: Option<ThousandsSeparator>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<GroupForm<'a>>,
    rules: Vec<RuleForm<'a>>,
}

#[derive(Serialize)]
struct GroupForm<'a> {
    id: IdForm<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_points: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_points: Option<i32>,
}

fn config_form(config: &ScoringConfig) -> ConfigForm<'_> {
    let groups = config.groups().iter().map(|group| GroupForm {
        id: IdForm(group.id.as_str()),
        min_points: group.min_points,
        max_points: group.max_points,
    });
    ConfigForm {
        version: IdForm(config.version.as_str()),
        rule_weight: config.weights.rule(),
        ai_weight: config.weights.ai(),
        timezone: (config.timezone != Tz::UTC).then(|| config.timezone.name()),
        thousands_separator: config.thousands_separator,
        groups: groups.collect(),
        rules: config.rules().iter().map(|rule| rule_form(rule, config)).collect(),
    }
}

#[derive(Serialize)]
struct RuleForm<'a> {
    id: IdForm<'a>,
    points: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(flatten)]
    condition: ConditionForm<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decay: Option<DecayForm<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<IdForm<'a>>,
}

#[derive(Serialize)]
struct DecayForm<'a> {
    field: &'a str,
    half_life_days: &'a Decimal,
}

fn rule_form<'a>(rule: &'a Rule, config: &'a ScoringConfig) -> RuleForm<'a> {
    RuleForm {
        id: IdForm(rule.id.as_str()),
        points: rule.points,
        description: rule.description.as_deref(),
        condition: condition_form(&rule.condition),
        decay: (rule.decay.as_ref())
            .map(|decay| DecayForm { field: decay.field.as_str(), half_life_days: &decay.half_life_days }),
        group: rule.group.map(|position| IdForm(config.groups()[position].id.as_str())),
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum ConditionForm<'a> {
    All {
        all: Vec<ConditionForm<'a>>,
    },
    Any {
        any: Vec<ConditionForm<'a>>,
    },
    Simple {
        field: &'a str,
        operator: Operator,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<Cow<'a, Json>>,
        #[serde(skip_serializing_if = "Not::not")]
        ignore_accents: bool,
        #[serde(skip_serializing_if = "Not::not")]
        whole_words: bool,
    },
}

fn condition_form(condition: &Condition) -> ConditionForm<'_> {
    match condition {
        Condition::All(parts) => ConditionForm::All { all: parts.iter().map(condition_form).collect() },
        Condition::Any(parts) => ConditionForm::Any { any: parts.iter().map(condition_form).collect() },
        Condition::Simple(comparison) => ConditionForm::Simple {
            field: comparison.field.as_str(),
            operator: comparison.operator,
            value: value_form(comparison),
            ignore_accents: comparison.options.ignore_accents,
            whole_words: comparison.options.whole_words,
        },
    }
}

fn value_form(comparison: &Comparison) -> Option<Cow<'_, Json>> {
    match comparison.test {
        Test::Exists => None,
        Test::TimeWithin(_) => Some(Cow::Owned(respell_times(&comparison.value))),
        _ => Some(Cow::Borrowed(&comparison.value)),
    }
}

fn respell_times(value: &Json) -> Json {
    match value {
        Json::List(ends) => Json::List(ends.iter().map(respell_times).collect()),
        Json::Text(text) if let Some(time) = Moment::parse(text.trim()) => {
            Json::Text(time.to_string().into())
        }
        _ => value.clone(),
    }
}
