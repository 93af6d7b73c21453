//! The schemas of request bodies. Those are parsed by hand, so these are written by hand, from the same limits.
//!
//! They accept all that the parser accepts. What JSON Schema cannot say, the descriptions do.

use domain::{
    lead::Sender,
    request::*,
    rules::{Activity, Field, Operator},
    values::notation::{Locale, ThousandsSeparator},
};
use serde_json::{Value, json};
use strum::VariantNames;

use super::pack::component;

const UUID_PATTERN: &str = "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$";

pub fn components() -> [(&'static str, Value); 15] {
    let preview = json!({"snapshot": component("Snapshot"), "scoring_config": component("ScoringConfig")});
    let id = json!({"anyOf": [text_id(), {"type": "integer"}]});
    [
        ("ScoringRequest", request()),
        ("PreviewRequest", object(preview, json!({}))),
        ("Snapshot", snapshot()),
        ("StatedActivity", stated_activity()),
        ("Conversation", conversation()),
        ("Message", message()),
        ("ScoringConfig", config()),
        ("Weight", weight()),
        ("Group", group()),
        ("Rule", rule()),
        ("Condition", with_condition(json!({}), json!({}))),
        ("ConditionKind", condition_kind()),
        ("Comparison", comparison()),
        ("Field", field(Field::can_be_compared)),
        ("Id", described(id, "An integer is the same id as its decimal text, and comes back as text.")),
    ]
}

pub fn request_id() -> Value {
    json!({"type": "string", "format": "uuid", "pattern": UUID_PATTERN})
}

pub fn text_id() -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": MAX_ID_CHARS, "pattern": r"^[^\x00]*$"})
}

pub fn described(mut schema: Value, description: impl Into<String>) -> Value {
    schema["description"] = description.into().into();
    schema
}

/// Rails writes a decimal as text, so a rule set takes that wherever it needs a number.
fn or_decimal_text(number: Value) -> Value {
    json!({"anyOf": [number, {"type": "string", "pattern": r"^\s*[-+]?[0-9]+(\.[0-9]+)?\s*$"}]})
}

pub fn integer(minimum: i32, maximum: i32) -> Value {
    or_decimal_text(json!({"type": "integer", "minimum": minimum, "maximum": maximum}))
}

fn fields(object: Value) -> impl Iterator<Item = (String, Value)> {
    object.as_object().cloned().into_iter().flatten()
}

/// An object with no other fields. The optional ones may be null.
pub fn object(required: Value, optional: Value) -> Value {
    let names: Vec<String> = fields(required.clone()).map(|(name, _)| name).collect();
    let optional =
        fields(optional).map(|(name, schema)| (name, json!({"anyOf": [schema, {"type": "null"}]})));
    let properties: Value = fields(required).chain(optional).collect();
    json!({"type": "object", "required": names, "properties": properties, "additionalProperties": false})
}

fn request() -> Value {
    let required = json!({
        "request_id": request_id(),
        "account_id": described(text_id(), "Not only whitespace. Case and whitespace are compared exactly."),
        "subject_ref": described(text_id(), "Equal to `snapshot.lead_profile.ems_lead_id`."),
        "snapshot": component("Snapshot"),
        "scoring_config": component("ScoringConfig"),
    });
    let optional =
        json!({"ai_profile": {"const": "medium", "description": "The depth. It picks no provider."}});
    described(object(required, optional), format!("At most {MAX_BODY_BYTES} bytes."))
}

fn snapshot() -> Value {
    let required = json!({
        "captured_at": {"type": "string", "format": "date-time", "description": "Every age is measured from it."},
        "lead_profile": {
            "type": "object",
            "description": format!("Any JSON, nested at most {MAX_PROFILE_DEPTH} levels deep."),
            "required": ["ems_lead_id"],
            "properties": {"ems_lead_id": text_id()},
        },
    });
    let conversations =
        json!({"type": "array", "maxItems": MAX_CONVERSATIONS, "items": component("Conversation")});
    let limits = format!(
        "At most {MAX_SNAPSHOT_BYTES} bytes as compact UTF-8 JSON, with at most {MAX_MESSAGES} messages and \
         {MAX_CONTENT_CHARS} characters of `content` in all."
    );
    described(
        object(required, json!({"conversations": conversations, "activity": component("StatedActivity")})),
        limits,
    )
}

fn stated_activity() -> Value {
    let (count, time) = (integer(0, i32::MAX), time("not after `captured_at`".into()));
    let optional = json!({
        "conversation_count": count,
        "message_count": count,
        "lead_message_count": count,
        "agent_message_count": count,
        "first_lead_message_at": time,
        "last_lead_message_at": time,
    });
    let meaning = "Figures for the lead's whole history. Rules read each in place of the conversations' own.";
    described(object(json!({}), optional), meaning)
}

fn time(limits: String) -> Value {
    let schema = json!({"anyOf": [{"type": "string", "format": "date-time"}, {"type": "number"}]});
    described(schema, format!("RFC 3339 or Unix seconds: {limits}."))
}

fn conversation() -> Value {
    let required = json!({
        "id": described(component("Id"), "Unique in the snapshot."),
        "messages": {"type": "array", "maxItems": MAX_MESSAGES, "items": component("Message")},
    });
    object(required, json!({"channel": {"type": "string"}}))
}

fn message() -> Value {
    let age = format!(
        "from {MAX_MESSAGE_AGE_DAYS} days before `captured_at` to {} minutes after it",
        MAX_CLOCK_SKEW.num_minutes()
    );
    let required = json!({
        "id": described(component("Id"), "Unique in its conversation."),
        "sender": {"enum": [Sender::Lead, Sender::Agent, Sender::Bot, Sender::System]},
        "sent_at": time(age),
    });
    object(required, json!({"content": {"type": "string", "maxLength": MAX_CONTENT_CHARS}}))
}

fn config() -> Value {
    let required = json!({
        "version": component("Id"),
        "rule_weight": component("Weight"),
        "ai_weight": component("Weight"),
        "rules": {"type": "array", "maxItems": MAX_RULES, "items": component("Rule")},
    });
    let optional = json!({
        "timezone": {"type": "string", "description": "An IANA name. The default is UTC."},
        "thousands_separator": {"enum": [ThousandsSeparator::Dot, ThousandsSeparator::Comma]},
        "groups": {"type": "array", "items": component("Group")},
        "base_score": described(integer(0, 100), "What a lead scores before any rule. The default is 0."),
        "locale": {
            "type": "string",
            "enum": Locale::VARIANTS,
            "description": "Settles amounts and dates that have two readings, such as `1.250` and `03/04/2026`.",
        },
        "local_times": {
            "type": "boolean",
            "description": "If false, a year-first time without an offset is in UTC, and not in `timezone`. The default is true.",
        },
        "blank_values": {
            "type": "array",
            "maxItems": MAX_BLANK_VALUES,
            "items": {"type": "string", "minLength": 1, "maxLength": MAX_BLANK_VALUE_CHARS},
            "description": "Placeholders in `lead_profile` that count as blank, beside the usual ones such as `N/A`.",
        },
        "ai_reuse_days": described(
            or_decimal_text(json!({"type": "number", "exclusiveMinimum": 0, "maximum": MAX_AI_REUSE_DAYS})),
            "Reuses the AI answer of a run on the same snapshot that was captured at most this many days earlier.",
        ),
    });
    let limits = format!(
        "The weights sum to 1 ± 0.000001. The rules have at most {MAX_CONDITIONS} simple conditions, \
         {MAX_LISTED_VALUES} listed values and {MAX_SEPARATORS} different separators in all."
    );
    described(object(required, optional), limits)
}

fn weight() -> Value {
    json!({
        "description": "From 0 to 1, as a number or decimal text. Rounded to six decimals.",
        "anyOf": [{"type": "number", "minimum": 0, "maximum": 1}, {"type": "string", "pattern": "[0-9]"}],
    })
}

fn group() -> Value {
    let bounds = json!({
        "min_points": integer(i32::MIN, 0),
        "max_points": integer(0, i32::MAX),
    });
    object(json!({"id": described(component("Id"), "Unique among the groups.")}), bounds)
}

fn rule() -> Value {
    let required = json!({
        "id": described(component("Id"), "Unique among the rules."),
        "points": integer(-MAX_POINTS, MAX_POINTS),
    });
    let decay = json!({
        "field": field(Field::may_hold_a_time),
        "half_life_days": or_decimal_text(json!({"type": "number", "exclusiveMinimum": 0})),
    });
    let optional = json!({
        "description": {"type": "string", "maxLength": MAX_DESCRIPTION_CHARS},
        "group": described(component("Id"), "One of `groups`."),
        "decay": object(decay, json!({})),
    });
    with_condition(required, optional)
}

fn with_condition(required: Value, optional: Value) -> Value {
    let parts =
        json!({"type": "array", "minItems": 1, "maxItems": MAX_CONDITIONS, "items": component("Condition")});
    let condition = json!({
        "field": component("Field"),
        "operator": component("Operator"),
        "value": {"type": ["string", "number", "boolean", "array"], "items": {"type": ["string", "number"]}},
        "ignore_accents": {"type": "boolean"},
        "whole_words": {"type": "boolean"},
        "separator": {
            "type": "string",
            "minLength": 1,
            "maxLength": MAX_SEPARATOR_CHARS,
            "description": "Reads the field's text as a list.",
        },
        "unless_later": {
            "anyOf": [phrase(), {"type": "array", "minItems": 1, "maxItems": MAX_LISTED_VALUES, "items": phrase()}],
            "description": "Only for `mentions` and `not_mentions`. A mention does not count if one of these follows it.",
        },
        "all": parts,
        "any": parts,
    });
    let mut schema = object(required, fields(optional).chain(fields(condition)).collect());
    schema["allOf"] = json!([component("ConditionKind")]);
    schema
}

fn condition_kind() -> Value {
    const OF_A_COMPARISON: [&str; 7] =
        ["field", "operator", "value", "ignore_accents", "whole_words", "separator", "unless_later"];
    let kind = |name: &str, of_type: &str, without: &[&str]| {
        let mut properties: Value = without.iter().map(|&other| (other, json!({"type": "null"}))).collect();
        properties[name] = json!({"type": of_type});
        json!({"type": "object", "required": [name], "properties": properties})
    };
    let list = |name, other| kind(name, "array", &[&OF_A_COMPARISON[..], &[other]].concat());
    json!({
        "description": format!("A comparison, `all` or `any`. The last two nest at most {MAX_CONDITION_DEPTH} deep."),
        "oneOf": [
            {"allOf": [kind("field", "string", &["all", "any"]), component("Comparison")]},
            list("all", "any"),
            list("any", "all"),
        ],
    })
}

fn phrase() -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": MAX_PHRASE_CHARS})
}

fn comparison() -> Value {
    use Operator::*;

    let (text, number) =
        (json!({"type": "string", "minLength": 1}), or_decimal_text(json!({"type": "number"})));
    let list = |items: &Value, min: usize, max: usize| json!({"type": "array", "minItems": min, "maxItems": max, "items": items});
    let (texts, numbers) = (list(&text, 1, MAX_LISTED_VALUES), list(&number, 1, MAX_LISTED_VALUES));
    let takes = |operators: &[Operator], values: Value| {
        let properties = json!({"operator": {"enum": operators}, "value": {"anyOf": values}});
        json!({"required": ["operator", "value"], "properties": properties})
    };
    json!({
        "description": "The `value` that each operator takes. Text is never blank. For an ordering it is a \
                        decimal, a date or a time, and `between` is `[low, high]`.",
        "type": "object",
        "anyOf": [
            takes(&[Eq, Neq], json!([text, number, {"type": "boolean"}])),
            takes(&[In, NotIn], json!([texts, numbers])),
            takes(&[Contains, NotContains, StartsWith, EndsWith], json!([text, texts])),
            takes(&[Mentions, NotMentions], json!([phrase(), list(&phrase(), 1, MAX_LISTED_VALUES)])),
            takes(&[Gt, Gte, Lt, Lte], json!([text, number])),
            takes(&[Between], json!([list(&text, 2, 2), list(&number, 2, 2)])),
            takes(&[WithinDays, WithinNextDays, OlderThanDays], json!([or_decimal_text(json!({"type": "number", "minimum": 0}))])),
            {
                "required": ["operator"],
                "properties": {"operator": {"enum": [Exists, NotExists]}, "value": {"type": "null"}},
            },
        ],
    })
}

/// Any path in the profile, or one of the `wanted` activities.
fn field(wanted: fn(&Field) -> bool) -> Value {
    let names = Activity::VARIANTS.iter().map(|name| format!("activity.{name}"));
    let activities: Vec<_> = names.filter(|name| Field::parse(name).as_ref().is_some_and(wanted)).collect();
    json!({"anyOf": [{"type": "string", "pattern": r"^lead_profile\.[\s\S]"}, {"enum": activities}]})
}

#[cfg(test)]
mod tests;
