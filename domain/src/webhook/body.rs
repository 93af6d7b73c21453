//! The bodies of both protocols. Their fields, and the order of those, are frozen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EventFormat, Protocol};
use crate::{
    run::{
        Outcome, RunError, RunIdentity,
        result::{RunResult, ScoringMode},
    },
    values::{
        ids::{AccountId, AppId, ConfigVersion, EventId, RequestId, RunId, SubjectRef},
        score::Score,
        time::Timestamp,
    },
};

/// Says that a run has ended. The receiver fetches the run to learn more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Notification {
    /// The same on every attempt and redelivery.
    pub event_id: EventId,
    pub app_id: AppId,
    pub account_id: AccountId,
    pub request_id: RequestId,
    pub run_id: RunId,
    pub status: NotifiedStatus,
    /// When the run ended.
    pub occurred_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum NotifiedStatus {
    Completed,
    Failed,
}

/// Says that a run has ended, and with which score or error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("unevaluatedProperties" = false))]
pub struct TerminalEvent {
    /// The same on every attempt and redelivery.
    pub event_id: EventId,
    pub event_type: EventType,
    pub event_version: EventVersion,
    /// When the run ended. Never order results by it.
    pub occurred_at: Timestamp,
    /// The run's `account_id`.
    pub tenant_id: AccountId,
    pub run_id: RunId,
    pub request_id: RequestId,
    pub subject_ref: SubjectRef,
    pub scoring_config_version: ConfigVersion,
    /// When the run was admitted. Of two results for a subject, the later by this time counts.
    pub run_created_at: Timestamp,
    #[serde(flatten)]
    pub status: TerminalStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub enum EventType {
    #[serde(rename = "lead_scoring.run.terminal")]
    RunTerminal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub enum EventVersion {
    #[serde(rename = "1.0.0")]
    V1,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum TerminalStatus {
    Completed { result: Scores },
    ReviewRequired { result: Scores },
    Failed(RunError),
}

/// The numbers of a result, without its reasons.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Scores {
    pub scoring_mode: ScoringMode,
    /// True where AI was wanted and did not answer.
    pub degraded: bool,
    pub final_score: Score,
    pub rule_score: Score,
    pub ai_score: Option<Score>,
    #[schemars(range(min = 0, max = 1))]
    pub ai_confidence: Option<f64>,
}

impl From<&RunResult> for Scores {
    fn from(result: &RunResult) -> Self {
        let &RunResult { scoring_mode, degraded, final_score, rule_score, ai_score, ai_confidence, .. } =
            result;
        Self { scoring_mode, degraded, final_score, rule_score, ai_score, ai_confidence }
    }
}

/// Returns the bytes that every attempt sends.
pub fn event_body(
    format: EventFormat,
    event_id: EventId,
    run: &RunIdentity,
    outcome: &Outcome,
    occurred_at: Timestamp,
) -> String {
    let body = match format.protocol {
        Protocol::Notification => serde_json::to_string(&Notification {
            event_id,
            app_id: run.app_id,
            account_id: run.account_id.clone(),
            request_id: run.request_id,
            run_id: run.run_id,
            status: match outcome {
                Outcome::Completed(_) => NotifiedStatus::Completed,
                Outcome::Failed(_) => NotifiedStatus::Failed,
            },
            occurred_at,
        }),
        Protocol::TerminalEvent => serde_json::to_string(&TerminalEvent {
            event_id,
            event_type: EventType::RunTerminal,
            event_version: EventVersion::V1,
            occurred_at,
            tenant_id: run.account_id.clone(),
            run_id: run.run_id,
            request_id: run.request_id,
            subject_ref: run.subject_ref.clone(),
            scoring_config_version: run.scoring_config_version.clone(),
            run_created_at: run.created_at,
            status: match outcome {
                Outcome::Completed(result) if format.review.asks_for(result) => {
                    TerminalStatus::ReviewRequired { result: result.into() }
                }
                Outcome::Completed(result) => TerminalStatus::Completed { result: result.into() },
                Outcome::Failed(code) => TerminalStatus::Failed((*code).into()),
            },
        }),
    };
    body.expect("an event has only text keys, so it is always JSON")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_str, from_value, json};
    use uuid::Uuid;

    use super::*;
    use crate::webhook::ReviewPolicy;

    fn status(review: ReviewPolicy, degraded: bool, ai_confidence: Option<f64>) -> Value {
        let id = Uuid::nil();
        let run: RunIdentity = from_value(json!({
            "run_id": id, "app_id": id, "account_id": "a", "request_id": id, "subject_ref": "s",
            "scoring_config_version": "1", "created_at": "2026-09-30T08:00:00Z",
        }))
        .unwrap();
        let result = from_value(json!({
            "scoring_mode": "hybrid", "degraded": degraded, "ai_confidence": ai_confidence,
            "final_score": 1, "rule_score": 1, "breakdown": [], "groups": [], "evidence": [],
        }));
        let (format, outcome) =
            (EventFormat { protocol: Protocol::TerminalEvent, review }, Outcome::Completed(result.unwrap()));
        let body = event_body(format, EventId(id), &run, &outcome, run.created_at);
        from_str::<Value>(&body).unwrap()["status"].take()
    }

    #[test]
    fn review_is_required_only_where_the_policy_asks() {
        let never = ReviewPolicy::default();
        assert_eq!(status(never, true, None), "completed");
        assert_eq!(status(never, false, Some(0.0)), "completed");

        let degraded = ReviewPolicy { degraded: true, ..never };
        assert_eq!(status(degraded, true, None), "review_required");
        assert_eq!(status(degraded, false, Some(0.0)), "completed");

        let unsure = ReviewPolicy { confidence_below: Some(0.5), ..never };
        assert_eq!(status(unsure, false, Some(0.49)), "review_required");
        assert_eq!(status(unsure, false, Some(0.5)), "completed");
        assert_eq!(status(unsure, true, None), "completed");
    }
}
