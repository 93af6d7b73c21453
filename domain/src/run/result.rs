//! What a completed run reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

use crate::{
    ai::{AiErrorCode, Evidence, Usage},
    rules::{GroupResult, RuleResult},
    values::{ids::RunId, score::Score, time::Timestamp},
};

/// The score of a completed run, with its reasons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunResult {
    pub scoring_mode: ScoringMode,
    /// True where AI was wanted and did not answer.
    pub degraded: bool,
    pub final_score: Score,
    pub rule_score: Score,
    pub ai_score: Option<Score>,
    #[schemars(range(min = 0, max = 1))]
    pub ai_confidence: Option<f64>,
    /// Why the run fell back to its rules.
    pub ai_error_code: Option<AiErrorCode>,
    pub reasoning: Option<String>,
    /// Every rule, in the request's order.
    pub breakdown: Vec<RuleResult>,
    /// Every group, in the request's order.
    pub groups: Vec<GroupResult>,
    pub evidence: Vec<Evidence>,
    /// The tokens of this run's own calls, if the provider reported them.
    pub ai_usage: Option<Usage>,
    /// The version of the prompts. Null if no provider was called and no answer was reused.
    pub prompt_version: Option<String>,
    /// The earlier run whose AI answer this run reused. Null if it reused none.
    pub ai_reused_from: Option<RunId>,
    /// When time alone will first have moved `rule_score` by 5 points, to within a day. Null if it never will.
    pub refresh_at: Option<Timestamp>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ScoringMode {
    RulesOnly,
    Hybrid,
    RulesOnlyFallback,
}
