//! How the rule score and the AI step become a run's result.

use crate::{
    ai::{AiFailure, Assessment},
    request::Weights,
    result::{RunResult, ScoringMode},
    rules::RuleReport,
};

/// `ai` is `None` where no AI was wanted.
pub fn conclude(rules: RuleReport, weights: Weights, ai: Option<Result<Assessment, AiFailure>>) -> RunResult {
    let rules_only = RunResult {
        scoring_mode: ScoringMode::RulesOnly,
        degraded: false,
        final_score: rules.rule_score,
        rule_score: rules.rule_score,
        ai_score: None,
        ai_confidence: None,
        ai_error_code: None,
        reasoning: None,
        breakdown: rules.breakdown,
        groups: rules.groups,
        evidence: Vec::new(),
        ai_usage: None,
        prompt_version: None,
    };
    match ai {
        None => rules_only,
        Some(Ok(assessment)) => RunResult {
            scoring_mode: ScoringMode::Hybrid,
            final_score: weights.blend(rules.rule_score, assessment.score),
            ai_score: Some(assessment.score),
            ai_confidence: Some(assessment.confidence),
            reasoning: Some(assessment.reasoning),
            evidence: assessment.evidence,
            ai_usage: assessment.usage,
            prompt_version: Some(assessment.prompt_version.to_owned()),
            ..rules_only
        },
        Some(Err(failure)) => RunResult {
            scoring_mode: ScoringMode::RulesOnlyFallback,
            degraded: true,
            ai_error_code: Some(failure.code),
            ai_usage: failure.usage,
            prompt_version: failure.prompt_version.map(str::to_owned),
            ..rules_only
        },
    }
}
