//! Rules in words.

use domain::{
    request::MAX_DESCRIPTION_CHARS,
    rules::{Rule, ScoringConfig},
    values::text::excerpt,
};
use wording::{Language, say};

/// Returns the rule's own description, or else its condition in words.
pub fn describe(rule: &Rule, language: Language) -> String {
    let own = rule.description.clone().filter(|description| !description.trim().is_empty());
    own.unwrap_or_else(|| language.condition(&rule.condition))
}

pub fn decay(rule: &Rule, language: Language) -> Option<String> {
    let decay = rule.decay.as_ref()?;
    let (days, field) = (language.number(&decay.half_life_days), language.field(&decay.field));
    Some(say!(language, "report-decay", days = days, field = field))
}

/// Gives a description to each rule of `config` that is not one of `start`.
///
/// Descriptions are sent to the model, and conditions must not be, so rules that go with an AI get none.
pub fn with_descriptions(config: &ScoringConfig, start: &ScoringConfig, language: Language) -> ScoringConfig {
    let described =
        |rule: &Rule| match config.weights.wants_ai() || start.rules().iter().any(|it| it.id == rule.id) {
            true => rule.clone(),
            false => Rule {
                description: Some(excerpt(&describe(rule, language), MAX_DESCRIPTION_CHARS - 1)),
                ..rule.clone()
            },
        };
    config.with_rules(config.rules().iter().map(described).collect())
}
