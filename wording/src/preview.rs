//! A rule score with its working shown, for rule editors and for support.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use domain::{
    lead::{Conversation, Message},
    request::{FieldError, parse_preview},
    rules::{
        Comparison, Condition, GroupResult, Lead, Operator, Rule, RuleOutcome, RuleResult, ScoringConfig,
        Total, UnreadableValue,
    },
    run::result::RunResult,
    values::{decimal::Decimal, ids::ItemId, json::Json, moment::Age, score::Score, text},
};

use crate::{Language, summary::Subject};

// These keep the answer small when a thousand conditions read one long field.
const MAX_FOUND_VALUES: usize = 5;
const MAX_FOUND_CHARS: usize = 100;
const MAX_MESSAGE_CHARS: usize = 200;

/// What the rules make of a lead, and why.
#[derive(Serialize, JsonSchema)]
#[schemars(extend("required" = ["rule_score", "breakdown", "groups"]))]
pub struct Preview {
    /// Up to five plain sentences, the weightiest first. They quote the lead, so show them as text.
    pub summary: Vec<String>,
    pub rule_score: Score,
    /// What the lead scores before any rule.
    pub base_score: Score,
    #[schemars(with = "f64")]
    pub rule_weight: Decimal,
    #[schemars(with = "f64")]
    pub ai_weight: Decimal,
    /// Every rule, in the request's order.
    pub breakdown: Vec<RulePreview>,
    /// Every group, in the request's order.
    pub groups: Vec<GroupResult>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(extend("required" = ["rule_id", "outcome", "points", "conditions", "decay"]))]
pub struct RulePreview {
    #[serde(flatten)]
    pub result: RuleResult,
    pub description: Option<String>,
    /// Every simple condition of the rule, also those that did not decide it.
    pub conditions: Vec<ConditionPreview>,
    /// Null unless the rule decays.
    pub decay: Option<DecayPreview>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(extend("required" = ["pointer", "field", "operator", "outcome", "field_absent"]))]
pub struct ConditionPreview {
    /// A JSON Pointer to the condition in the request.
    pub pointer: String,
    pub field: String,
    pub operator: Operator,
    pub outcome: RuleOutcome,
    /// True if the path leads nowhere, as a misspelt one does. A null or empty value is not absent.
    pub field_absent: bool,
    /// The condition's `value`, with a time in UTC. Null for `exists` and `not_exists`.
    #[schemars(with = "Value")]
    pub expected: Json,
    /// The field's first 5 different values that are not blank, with text cut to 100 characters.
    #[schemars(with = "Vec<Value>")]
    pub found: Vec<Json>,
    /// How many different values the field has in all.
    pub found_count: usize,
    /// For `activity.lead_text`, the latest message that has what the condition looks for. Under a negative
    /// operator, that is the message that keeps it from matching.
    pub matched_message: Option<MatchedMessage>,
    /// The condition's `unless_later`. It is left out if the condition has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub unless_later: Option<Json>,
    /// For `mentions` and `not_mentions` on `activity.lead_text`, the message in which the lead took an earlier
    /// mention back, by negating it or by a phrase of `unless_later`. It is left out if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn_by: Option<MatchedMessage>,
    #[serde(flatten)]
    pub unreadability: Unreadability,
}

#[derive(Serialize, JsonSchema)]
pub struct MatchedMessage {
    pub conversation_id: ItemId,
    pub message_id: ItemId,
    pub sent_at: DateTime<Utc>,
    /// Cut to 200 characters.
    pub content: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(extend("required" = ["field", "field_absent", "age_days"]))]
pub struct DecayPreview {
    pub field: String,
    pub field_absent: bool,
    #[schemars(with = "f64")]
    pub half_life_days: Decimal,
    /// Null if the field holds no readable time.
    pub age_days: Option<f64>,
    #[serde(flatten)]
    pub unreadability: Unreadability,
}

/// Both fields are null unless a value could not be read.
#[derive(Serialize, JsonSchema)]
pub struct Unreadability {
    /// The cause, such as `ambiguous_date`. A code never changes its meaning, and later releases may add others.
    pub unreadable_code: Option<&'static str>,
    /// The cause in words, and which option would read the value.
    pub unreadable_reason: Option<String>,
}

impl Unreadability {
    fn of(value: Option<UnreadableValue>, language: Language) -> Self {
        let (unreadable_code, unreadable_reason) =
            value.map(|it| (it.cause.code(), language.unreadable(&it))).unzip();
        Self { unreadable_code, unreadable_reason }
    }
}

impl Preview {
    /// `body` holds `snapshot` and `scoring_config`.
    pub fn of_body(body: &[u8], language: Language) -> Result<Self, Vec<FieldError>> {
        let (snapshot, config) = &parse_preview(body)?;
        Ok(Lead::inspect(snapshot, config, |lead| {
            Self::of(lead, config, language, |breakdown| {
                Subject { language, lead, config, breakdown, result: None }.summary(None)
            })
        }))
    }

    pub(crate) fn of(
        lead: &Lead,
        config: &ScoringConfig,
        language: Language,
        summarize: impl FnOnce(&[RuleResult]) -> Vec<String>,
    ) -> Self {
        let results = lead.breakdown();
        let (summary, total) = (summarize(&results), Total::new(config, results.iter().map(|it| it.points)));
        let breakdown = (config.rules().iter().zip(results).enumerate())
            .map(|(position, (rule, result))| explain_rule(lead, position, rule, result, language));
        Self {
            summary,
            rule_score: total.score(),
            base_score: config.base_score,
            rule_weight: config.weights.rule(),
            ai_weight: config.weights.ai(),
            breakdown: breakdown.collect(),
            groups: total.groups(),
        }
    }

    /// Returns true if this agrees with the `rule_score`, `breakdown` and `groups` of a stored result.
    pub(crate) fn reproduces(&self, stored: &RunResult) -> bool {
        self.rule_score == stored.rule_score
            && self.groups == stored.groups
            && self.breakdown.iter().map(|it| &it.result).eq(&stored.breakdown)
    }
}

fn explain_rule(
    lead: &Lead,
    position: usize,
    rule: &Rule,
    result: RuleResult,
    language: Language,
) -> RulePreview {
    let decay = rule.decay.as_ref().map(|decay| {
        let age_days = lead.decay_age(rule).map(|age| age.ratio(Age::ONE_DAY));
        DecayPreview {
            field: decay.field.as_str().to_owned(),
            field_absent: lead.lacks(&decay.field),
            half_life_days: decay.half_life_days.clone(),
            age_days,
            unreadability: Unreadability::of(lead.why_decay_is_unreadable(rule), language),
        }
    });
    let conditions =
        explain_condition(lead, &rule.condition, format!("/scoring_config/rules/{position}"), language);
    RulePreview { result, description: rule.description.clone(), conditions, decay }
}

fn explain_condition(
    lead: &Lead,
    condition: &Condition,
    pointer: String,
    language: Language,
) -> Vec<ConditionPreview> {
    let (key, parts) = match condition {
        Condition::All(parts) => ("all", parts),
        Condition::Any(parts) => ("any", parts),
        Condition::Simple(comparison) => {
            return vec![explain_comparison(lead, comparison, pointer, language)];
        }
    };
    let explain_part =
        |(position, part)| explain_condition(lead, part, format!("{pointer}/{key}/{position}"), language);
    parts.iter().enumerate().flat_map(explain_part).collect()
}

fn explain_comparison(
    lead: &Lead,
    comparison: &Comparison,
    pointer: String,
    language: Language,
) -> ConditionPreview {
    let (found, found_count) = lead.found_by(comparison, MAX_FOUND_VALUES, MAX_FOUND_CHARS);
    let describe = |(conversation, message): (&Conversation, &Message)| MatchedMessage {
        conversation_id: conversation.id.clone(),
        message_id: message.id.clone(),
        sent_at: message.sent_at,
        content: text::excerpt(message.content.as_deref().unwrap_or_default(), MAX_MESSAGE_CHARS),
    };
    ConditionPreview {
        pointer,
        field: comparison.field.as_str().to_owned(),
        operator: comparison.operator,
        outcome: lead.compare(comparison),
        field_absent: lead.lacks(&comparison.field),
        expected: comparison.value.clone(),
        found,
        found_count,
        matched_message: lead.matched_message(comparison).map(describe),
        unless_later: Some(comparison.unless_later.clone()).filter(|it| *it != Json::Null),
        withdrawn_by: lead.withdrawing_message(comparison).map(describe),
        unreadability: Unreadability::of(lead.why_comparison_is_unreadable(comparison), language),
    }
}
