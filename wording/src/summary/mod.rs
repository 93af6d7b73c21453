//! A score in at most five plain sentences.
//!
//! It tells a change and what caused it, or else the factors of the score, the weightiest first. What makes
//! the score less trustworthy comes last, and is never crowded out.

mod change;
mod reason;

use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use domain::{
    rules::{Lead, RuleResult, ScoringConfig},
    run::result::RunResult,
};

pub(crate) use self::change::Comparison;
use crate::{Conjunction, Language, say};

const MAX_SENTENCES: usize = 5;

/// The lead and the score that a summary is about.
pub(crate) struct Subject<'a, 'lead> {
    pub language: Language,
    pub lead: &'a Lead<'lead>,
    pub config: &'a ScoringConfig,
    pub breakdown: &'a [RuleResult],
    /// A preview has none, and nor has a run that did not complete.
    pub result: Option<&'a RunResult>,
}

struct Factor {
    /// How many points of the final score it accounts for.
    weight: f64,
    sentence: String,
}

impl Subject<'_, '_> {
    pub fn summary(&self, against: Option<Comparison>) -> Vec<String> {
        let moves = against.map(|runs| self.moves(runs)).unwrap_or_default();
        // Beside what has moved, a factor that has stayed the same would read as a further change.
        let factors = weightiest_first(if moves.is_empty() { self.factors() } else { moves });
        let headline = against.map(|runs| self.headline(runs));
        let mut sentences: Vec<_> =
            headline.into_iter().chain(factors.into_iter().map(|it| it.sentence)).collect();
        let cautions =
            [against.and_then(|runs| self.limits(runs)), self.degraded(), self.unreadable(), self.absent()];
        let cautions: Vec<_> = cautions.into_iter().flatten().collect();
        sentences.truncate(MAX_SENTENCES - cautions.len());
        sentences.extend(cautions);
        sentences
    }

    fn factors(&self) -> Vec<Factor> {
        let language = self.language;
        let mut awards: Vec<_> = self.config.rules().iter().zip(self.breakdown).collect();
        awards.retain(|(_, result)| result.points != 0);
        awards.sort_by_key(|(_, result)| Reverse(result.points.abs()));
        let of_rules = awards.iter().take(MAX_SENTENCES).map(|&(rule, &RuleResult { points, .. })| {
            let sentence = match points > 0 {
                true => say!(language, "gains", points = points, reason = self.reason(rule)),
                false => say!(language, "loses", points = -points, reason = self.reason(rule)),
            };
            Factor { weight: self.weigh(points), sentence }
        });
        let no_rule = awards.is_empty().then(|| Factor {
            weight: 0.0,
            sentence: say!(language, "no-rule-applies", base = self.config.base_score.get()),
        });
        of_rules.chain(self.ai()).chain(no_rule).collect()
    }

    fn ai(&self) -> Option<Factor> {
        let result = self.result?;
        let [ai, rules, together] =
            [result.ai_score?, result.rule_score, result.final_score].map(|it| it.get());
        let sentence = say!(self.language, "ai-gave", ai = ai, rules = rules, together = together);
        // An AI score of 0 weighs as much as one of 100, so its distance from the rules counts as well as its size.
        let weight = f64::from(ai.max(ai.abs_diff(rules))) * (1.0 - self.config.weights.rule_share());
        Some(Factor { weight, sentence })
    }

    fn weigh(&self, rule_points: i32) -> f64 {
        let is_blended = self.result.is_some_and(|result| result.ai_score.is_some());
        f64::from(rule_points.abs()) * if is_blended { self.config.weights.rule_share() } else { 1.0 }
    }

    fn degraded(&self) -> Option<String> {
        self.result?.degraded.then(|| say!(self.language, "degraded"))
    }

    fn unreadable(&self) -> Option<String> {
        let mut values: Vec<_> =
            self.config.rules().iter().filter_map(|it| self.lead.why_unreadable(it)).collect();
        values.sort_by(|a, b| a.field.cmp(&b.field));
        values.dedup_by(|a, b| a.field == b.field);
        let fields = values.iter().map(|value| self.language.field_with_value(value));
        let fields = self.language.list(fields, Conjunction::And);
        (!values.is_empty()).then(|| say!(self.language, "fields-unreadable", fields = fields))
    }

    fn absent(&self) -> Option<String> {
        let absent = self.config.fields().iter().filter(|field| self.lead.lacks(field));
        let fields = self.language.list(absent.map(|field| self.language.field(field)), Conjunction::And);
        (!fields.is_empty()).then(|| say!(self.language, "fields-absent", fields = fields))
    }

    fn date_of(&self, time: DateTime<Utc>) -> String {
        self.language.date(time.with_timezone(&self.config.timezone).date_naive())
    }
}

fn weightiest_first(mut factors: Vec<Factor>) -> Vec<Factor> {
    factors.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    factors
}
