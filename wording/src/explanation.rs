//! Why a run has its score, and why that differs from another run's.

use chrono::{DateTime, Utc};
use domain::{
    ai::Evidence,
    request::ScoringRequest,
    rules::Lead,
    run::{
        change::{Change, OtherChanges, RuleChange, ScoredRun},
        result::RunResult,
    },
    values::{ids::RunId, score::Score},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Language, Preview,
    summary::{Comparison, Subject},
};

/// A run as it is stored.
#[derive(Clone, Copy)]
pub struct StoredRun<'a> {
    pub run_id: RunId,
    pub request: &'a ScoringRequest,
    pub result: Option<&'a RunResult>,
}

/// A run's scores, with what today's rule engine makes of its stored request.
#[derive(Serialize, JsonSchema)]
#[schemars(extend("required" = ["run_id", "reproduced", "rule_score", "breakdown", "groups"]))]
pub struct Explanation {
    run_id: RunId,
    /// True if this agrees with the run's stored `rule_score`, `breakdown` and `groups`. Null if the run has no result.
    reproduced: Option<bool>,
    /// As in the run's `result`, like the next four. Null if the run has none.
    final_score: Option<Score>,
    degraded: Option<bool>,
    ai_score: Option<Score>,
    reasoning: Option<String>,
    evidence: Vec<Evidence>,
    /// The run that this one is compared with. Null, like the next two, if there is none or this run has no result.
    against: Option<Against>,
    /// The rules whose points differ, the largest difference first.
    changes: Option<Vec<RuleChange>>,
    other_changes: Option<OtherChanges>,
    #[serde(flatten)]
    preview: Preview,
}

#[derive(Serialize, JsonSchema)]
struct Against {
    run_id: RunId,
    captured_at: DateTime<Utc>,
    final_score: Score,
}

impl<'a> StoredRun<'a> {
    fn scored(self) -> Option<ScoredRun<'a>> {
        let ScoringRequest { snapshot, scoring_config, .. } = self.request;
        Some(ScoredRun { snapshot, config: scoring_config, result: self.result? })
    }
}

impl Explanation {
    pub fn of(run: StoredRun, against: Option<StoredRun>, language: Language) -> Self {
        let (config, result) = (&*run.request.scoring_config, run.result);
        let pair = against.and_then(StoredRun::scored).zip(run.scored());
        let change = pair.map(|(old, new)| Change::between(old, new));
        let comparison =
            pair.zip(change.as_ref()).map(|((old, new), change)| Comparison { old, new, change });
        let preview = Lead::inspect(&run.request.snapshot, config, |lead| {
            Preview::of(lead, config, language, |today| {
                // The sentences are about the score that the lead was given, even if an upgrade would give another.
                let breakdown = result.map_or(today, |result| &result.breakdown);
                Subject { language, lead, config, breakdown, result }.summary(comparison)
            })
        });
        let (changes, other_changes) = change.map(|change| (change.rules, change.other)).unzip();
        Self {
            run_id: run.run_id,
            reproduced: result.map(|result| preview.reproduces(result)),
            final_score: result.map(|result| result.final_score),
            degraded: result.map(|result| result.degraded),
            ai_score: result.and_then(|result| result.ai_score),
            reasoning: result.and_then(|result| result.reasoning.clone()),
            evidence: result.map(|result| result.evidence.clone()).unwrap_or_default(),
            against: against.zip(pair).map(|(other, (old, _))| Against {
                run_id: other.run_id,
                captured_at: old.snapshot.captured_at,
                final_score: old.result.final_score,
            }),
            changes,
            other_changes,
            preview,
        }
    }
}
