//! How the rule score and the AI step become a run's result.

use crate::{
    ai::{AiFailure, Assessment},
    rules::{RuleReport, Weights},
    run::result::{RunResult, ScoringMode},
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{
        ai::{AiErrorCode, Usage},
        testing,
        values::score::Score,
    };

    const USAGE: Option<Usage> = Some(Usage { prompt_tokens: 9, completion_tokens: 1 });

    fn result(weights: [&str; 2], rule_score: i64, ai: Option<Result<Assessment, AiFailure>>) -> RunResult {
        let body = testing::request(Value::Null, json!({"rule_weight": weights[0], "ai_weight": weights[1]}));
        let rules = RuleReport { rule_score: Score::clamped(rule_score), breakdown: vec![], groups: vec![] };
        conclude(rules, testing::parse(&body).unwrap().scoring_config.weights, ai)
    }

    fn hybrid(weights: [&str; 2], rule_score: i64, ai_score: i64) -> RunResult {
        let (score, reasoning) = (Score::clamped(ai_score), "Keen.".into());
        let assessment = Assessment {
            score,
            confidence: 0.8,
            reasoning,
            evidence: vec![],
            usage: USAGE,
            prompt_version: "p",
        };
        result(weights, rule_score, Some(Ok(assessment)))
    }

    #[test]
    fn the_blend_is_exact_and_ties_go_to_even() {
        for (weights, rule_score, ai_score, expected) in [
            (["0.6", "0.4"], 75, 85, 79),
            (["0.5", "0.5"], 46, 47, 46),
            (["0.5", "0.5"], 47, 48, 48),
            // In floating point this is 31.499999999999996.
            (["0.7", "0.3"], 45, 0, 32),
            (["0.499999", "0.500001"], 46, 47, 47),
            (["0.5", "0.500001"], 100, 100, 100),
            (["0", "1"], 100, 3, 3),
        ] {
            assert_eq!(hybrid(weights, rule_score, ai_score).final_score.get(), expected, "{weights:?}");
        }
    }

    #[test]
    fn a_hybrid_result_carries_the_assessment() {
        let result = hybrid(["0.6", "0.4"], 75, 85);
        assert_eq!(
            (result.scoring_mode, result.degraded, result.ai_usage),
            (ScoringMode::Hybrid, false, USAGE)
        );
        assert_eq!((result.ai_confidence, result.reasoning.as_deref()), (Some(0.8), Some("Keen.")));
    }

    #[test]
    fn a_fallback_is_the_whole_rule_score_and_says_why() {
        let failure = AiFailure { code: AiErrorCode::AiTimeout, usage: USAGE, prompt_version: Some("p") };
        let rules_only = result(["1", "0"], 75, None);
        assert_eq!((rules_only.scoring_mode, rules_only.degraded), (ScoringMode::RulesOnly, false));
        assert_eq!((rules_only.final_score.get(), rules_only.ai_score), (75, None));
        let expected = RunResult {
            scoring_mode: ScoringMode::RulesOnlyFallback,
            degraded: true,
            ai_error_code: Some(AiErrorCode::AiTimeout),
            ai_usage: USAGE,
            prompt_version: Some("p".into()),
            ..rules_only
        };
        assert_eq!(result(["0.1", "0.9"], 75, Some(Err(failure))), expected);
    }
}
