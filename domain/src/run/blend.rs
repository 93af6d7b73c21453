//! How the rule score and the AI step become a run's result.

use crate::{
    ai::{AiFailure, Assessment, Evidence},
    rules::{RuleReport, Weights},
    run::result::{RunResult, ScoringMode},
    values::{ids::RunId, score::Score},
};

/// Builds a run's result. `ai` is `None` if the request did not ask for AI.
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
        ai_reused_from: None,
        refresh_at: rules.refresh_at.map(Into::into),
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

/// The AI answer of an earlier hybrid run that made its own calls.
#[derive(Clone, Debug, PartialEq)]
pub struct ReusableAnswer {
    run_id: RunId,
    score: Score,
    confidence: Option<f64>,
    reasoning: Option<String>,
    evidence: Vec<Evidence>,
    prompt_version: Option<String>,
}

impl ReusableAnswer {
    /// Returns `None` if the run has no AI score, or reused one itself. A chain of reuses would let an answer
    /// outlive `ai_reuse_days`.
    pub fn of(run_id: RunId, result: RunResult) -> Option<Self> {
        let RunResult {
            ai_score, ai_confidence, reasoning, evidence, prompt_version, ai_reused_from, ..
        } = result;
        let score = ai_score.filter(|_| ai_reused_from.is_none())?;
        Some(Self { run_id, score, confidence: ai_confidence, reasoning, evidence, prompt_version })
    }
}

/// Builds the result of a run that blends its own rule score with an earlier run's AI answer.
pub fn conclude_reused(rules: RuleReport, weights: Weights, answer: ReusableAnswer) -> RunResult {
    RunResult {
        scoring_mode: ScoringMode::Hybrid,
        final_score: weights.blend(rules.rule_score, answer.score),
        ai_score: Some(answer.score),
        ai_confidence: answer.confidence,
        reasoning: answer.reasoning,
        evidence: answer.evidence,
        prompt_version: answer.prompt_version,
        ai_reused_from: Some(answer.run_id),
        ..conclude(rules, weights, None)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{
        ai::{AiErrorCode, Usage},
        testing,
    };

    const USAGE: Option<Usage> = Some(Usage { prompt_tokens: 9, completion_tokens: 1 });

    fn inputs(weights: [&str; 2], rule_score: i64) -> (RuleReport, Weights) {
        let body = testing::request(Value::Null, json!({"rule_weight": weights[0], "ai_weight": weights[1]}));
        let rules = RuleReport {
            rule_score: Score::clamped(rule_score),
            breakdown: vec![],
            groups: vec![],
            refresh_at: None,
        };
        (rules, testing::parse(&body).unwrap().scoring_config.weights)
    }

    fn result(weights: [&str; 2], rule_score: i64, ai: Option<Result<Assessment, AiFailure>>) -> RunResult {
        let (rules, weights) = inputs(weights, rule_score);
        conclude(rules, weights, ai)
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
    fn a_reused_answer_is_blended_afresh_costs_nothing_and_is_not_reused_again() {
        let earlier = RunId(uuid::Uuid::max());
        let answer = ReusableAnswer::of(earlier, hybrid(["0.6", "0.4"], 75, 85)).unwrap();
        let (rules, weights) = inputs(["0.5", "0.5"], 15);

        let reused = conclude_reused(rules, weights, answer);

        let expected =
            RunResult { ai_usage: None, ai_reused_from: Some(earlier), ..hybrid(["0.5", "0.5"], 15, 85) };
        assert_eq!(reused, expected);
        assert_eq!(ReusableAnswer::of(earlier, reused), None);
        assert_eq!(ReusableAnswer::of(earlier, result(["1", "0"], 75, None)), None);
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
