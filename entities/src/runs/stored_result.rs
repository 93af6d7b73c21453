//! A result as it is stored: half the size of the API's JSON.
//!
//! Null fields are left out, and each rule and group is an array of its fields in order. `RunResult` reads both forms,
//! as any struct that derives `Deserialize` does, so results that format 1 stored need no conversion.

use domain::{
    ai::{AiErrorCode, Evidence, Usage},
    rules::{GroupResult, RuleOutcome, RuleResult},
    run::result::{RunResult, ScoringMode},
    values::{
        ids::{ItemId, RunId},
        score::Score,
        time::Timestamp,
    },
};
use serde::Serialize;

#[derive(Serialize)]
struct StoredResult<'a> {
    scoring_mode: &'a ScoringMode,
    degraded: &'a bool,
    final_score: &'a Score,
    rule_score: &'a Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_score: &'a Option<Score>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_confidence: &'a Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_error_code: &'a Option<AiErrorCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: &'a Option<String>,
    breakdown: Vec<(&'a ItemId, &'a RuleOutcome, &'a i32)>,
    groups: Vec<(&'a ItemId, &'a i32, &'a i32)>,
    evidence: &'a [Evidence],
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_usage: &'a Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_version: &'a Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ai_reused_from: &'a Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_at: &'a Option<Timestamp>,
}

pub fn to_json(result: &RunResult) -> serde_json::Result<String> {
    // Every field is named, so that a new one does not compile until it is stored.
    let RunResult {
        scoring_mode,
        degraded,
        final_score,
        rule_score,
        ai_score,
        ai_confidence,
        ai_error_code,
        reasoning,
        breakdown,
        groups,
        evidence,
        ai_usage,
        prompt_version,
        ai_reused_from,
        refresh_at,
    } = result;
    serde_json::to_string(&StoredResult {
        breakdown: breakdown
            .iter()
            .map(|RuleResult { rule_id, outcome, points }| (rule_id, outcome, points))
            .collect(),
        groups: groups
            .iter()
            .map(|GroupResult { group_id, raw_points, points }| (group_id, raw_points, points))
            .collect(),
        scoring_mode,
        degraded,
        final_score,
        rule_score,
        ai_score,
        ai_confidence,
        ai_error_code,
        reasoning,
        evidence,
        ai_usage,
        prompt_version,
        ai_reused_from,
        refresh_at,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text is frozen: reordering the fields of a rule or a group would misread what has been stored.
    #[test]
    fn the_stored_form_reads_back() {
        let stored = concat!(
            r#"{"scoring_mode":"rules_only","degraded":false,"final_score":35,"rule_score":35,"#,
            r#""breakdown":[["asked-price","matched",40]],"groups":[["intent",40,35]],"evidence":[]}"#
        );

        let result: RunResult = serde_json::from_str(stored).unwrap();

        assert_eq!((result.groups[0].raw_points, result.groups[0].points, result.ai_score), (40, 35, None));
        assert_eq!(to_json(&result).unwrap(), stored);
    }
}
