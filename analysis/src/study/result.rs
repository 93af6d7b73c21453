//! A study's `result`, as the API gives it. Stored studies hold these, so a new member needs a default.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wording::Language;

use super::verdict::{self, Verdict};
use crate::{
    history::Exclusion,
    measure::{Band, Report, RuleStatistics},
    statistics::rate_interval,
    view::{self, WordedWarning},
};

/// An AUC is the chance that a converted lead outscores a lost one. Every interval is a 95% one.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct StudyResult {
    /// The leads that were learned from and measured on.
    pub leads: u64,
    pub converted: u64,
    /// How many of `leads` are open, but older than nine in ten conversions took.
    pub open_counted_as_lost: u64,
    pub left_out: Vec<LeftOutLeads>,
    /// The fields of the profiles that no new rule may read.
    pub left_out_fields: Vec<LeftOutField>,
    pub recommendation: Recommendation,
    /// Whether to trust the scores, whom to call and what to change, in plain sentences.
    pub summary: Vec<String>,
    pub current: CurrentRules,
    /// It is null where there are too few leads.
    pub suggested: Option<SuggestedRules>,
    /// By rule score, from the highest down: of the suggested rules after `adopt`, and otherwise of the present ones.
    pub chances: Vec<Chance>,
    /// It is null where no lead had an AI score at the judging age.
    pub ai: Option<AiWorth>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Recommendation {
    /// The suggested rules beat the present ones beyond chance.
    Adopt,
    Keep,
    TooFewLeads,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct LeftOutLeads {
    pub code: Exclusion,
    pub leads: u64,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct LeftOutField {
    pub field: String,
    pub code: String,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CurrentRules {
    /// It is null without present rules, or where all leads ended alike.
    pub auc: Option<f64>,
    pub auc_interval: Option<[f64; 2]>,
    /// The baseline: the AUC of ranking leads by their number of messages alone.
    pub message_count_auc: Option<f64>,
    pub rules: Vec<RuleWorth>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SuggestedRules {
    /// These are the present rules where nothing better was found.
    pub scoring_config: Map<String, Value>,
    /// It is measured on leads that were held out of the learning.
    pub auc: Option<f64>,
    pub auc_interval: Option<[f64; 2]>,
    /// The gain over the present rules on those leads. It is null where the rules are unchanged.
    pub auc_gain: Option<f64>,
    pub auc_gain_interval: Option<[f64; 2]>,
    pub rules: Vec<RuleWorth>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RuleWorth {
    pub rule_id: String,
    pub points: i32,
    pub in_words: String,
    /// The leads that it matches, and the share of those that converted.
    pub matched: u64,
    pub conversion_rate: Option<f64>,
    /// How far the AUC would fall without it. Below 0, the rule does harm.
    pub worth: Option<f64>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Chance {
    pub min_score: u8,
    pub max_score: u8,
    pub leads: u64,
    /// The share of new leads with such a score that can be expected to convert.
    pub conversion_rate: f64,
    pub interval: [f64; 2],
}

/// The figures are of the leads that have an AI score, beside the present rules.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct AiWorth {
    pub leads: u64,
    pub rules_auc: Option<f64>,
    pub ai_auc: Option<f64>,
    /// The weight that ranks these leads best, and the AUC that it gives.
    pub ai_weight: Option<f64>,
    pub auc: Option<f64>,
    /// What that adds to the rules alone.
    pub auc_gain: Option<f64>,
    pub auc_gain_interval: Option<[f64; 2]>,
    pub beyond_chance: bool,
    /// The best weight beside the suggested rules. It is null unless they are to be adopted.
    pub ai_weight_with_suggested: Option<f64>,
    /// The tokens of all the stored runs that the study read.
    pub tokens: u64,
}

impl StudyResult {
    pub(super) fn new(verdict: &Verdict, summary: Vec<String>, language: Language) -> Self {
        let current = &verdict.current;
        let has_rules = !current.parts.rules.is_empty();
        let left_out = verdict.left_out.iter().map(|(&code, &leads)| LeftOutLeads {
            code,
            leads,
            reason: view::exclusion(code, language),
        });
        let fields = current.parts.learning.iter().flat_map(|it| &it.left_out).map(|it| LeftOutField {
            field: it.column.clone(),
            code: <&str>::from(it.reason).to_owned(),
            reason: view::reason(it.reason, language),
        });
        Self {
            leads: current.ranking.leads,
            converted: current.ranking.converted,
            open_counted_as_lost: verdict.open_counted_as_lost,
            left_out: left_out.collect(),
            left_out_fields: fields.collect(),
            recommendation: verdict.recommendation,
            summary,
            current: CurrentRules {
                auc: current.ranking.auc.filter(|_| has_rules),
                auc_interval: current.ranking.auc_interval.filter(|_| has_rules),
                message_count_auc: verdict.message_count_auc,
                rules: rules(current, language),
            },
            suggested: verdict.suggested.as_ref().map(|it| SuggestedRules::new(it, language)),
            chances: chances(verdict.recommended()),
            ai: verdict.ai.as_ref().map(AiWorth::new),
        }
    }
}

impl SuggestedRules {
    fn new(verdict::Suggested { config, report, gain }: &verdict::Suggested, language: Language) -> Self {
        Self {
            scoring_config: serde_json::from_str(&config.to_json()).expect("a config is a JSON object"),
            auc: report.ranking.auc,
            auc_interval: report.ranking.auc_interval,
            auc_gain: gain.map(|it| it.auc_difference),
            auc_gain_interval: gain.map(|it| it.difference_interval),
            rules: rules(report, language),
        }
    }
}

impl AiWorth {
    fn new(ai: &verdict::Ai) -> Self {
        let blend = &ai.beside_current;
        Self {
            leads: blend.leads_with_ai_score,
            rules_auc: blend.auc_by_score.rule_score,
            ai_auc: blend.auc_by_score.ai_score,
            ai_weight: blend.best_ai_weight,
            auc: blend.auc_at_best_ai_weight,
            auc_gain: blend.ai_gain.map(|it| it.auc_difference),
            auc_gain_interval: blend.ai_gain.map(|it| it.difference_interval),
            beyond_chance: blend.ai_gain.is_some_and(|it| it.beyond_chance),
            ai_weight_with_suggested: ai.beside_suggested.as_ref().and_then(|it| it.best_ai_weight),
            tokens: ai.tokens,
        }
    }
}

fn rules(report: &Report, language: Language) -> Vec<RuleWorth> {
    let worth = |rule: &RuleStatistics| {
        let warnings = report.parts.warnings.iter().filter(|it| it.rule_id.as_ref() == Some(&rule.rule_id));
        RuleWorth {
            rule_id: rule.rule_id.as_str().to_owned(),
            points: rule.points,
            in_words: view::describe(&rule.rule, language),
            matched: rule.matched,
            conversion_rate: rule.conversion.conversion_rate,
            worth: rule.auc_change_without.map(|change| 0.0 - change),
            warnings: warnings.map(|warning| WordedWarning::new(warning, language).message).collect(),
        }
    };
    report.parts.rules.iter().map(worth).collect()
}

pub(super) fn chances(report: &Report) -> Vec<Chance> {
    let chance = |&Band { min_score, max_score, leads, conversion }: &Band| {
        let conversion_rate = conversion.conversion_rate?;
        let interval = rate_interval(conversion_rate, leads);
        Some(Chance { min_score, max_score, leads, conversion_rate, interval })
    };
    report.ranking.bands.iter().filter_map(chance).collect()
}
