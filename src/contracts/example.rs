//! The made-up runs that the fixtures are about. Ids and times are fixed, and the scoring is real.

use anyhow::anyhow;
use chrono::TimeDelta;
use domain::{
    ai::{AiErrorCode, AiFailure, Assessment, Evidence, PROMPT_VERSION, Signal, Usage},
    request::ScoringRequest,
    rules,
    run::{FailureCode, Outcome, RunDetail, RunIdentity, RunStatus, blend, result::ScoringMode},
    values::{
        ids::{AppId, EventId, RunId},
        score::Score,
        time::Timestamp,
    },
    webhook::{EventFormat, event_body},
};
use serde_json::{Value, json};
use uuid::Uuid;

pub const REQUEST: &str = include_str!("example.json");

pub struct Example {
    pub request: Value,
    pub run: RunIdentity,
    pub outcome: Outcome,
    pub event_id: EventId,
    pub finished_at: Timestamp,
}

impl Example {
    pub fn completed(mode: ScoringMode) -> anyhow::Result<Self> {
        let ai = match mode {
            ScoringMode::RulesOnly => None,
            ScoringMode::Hybrid => Some(Ok(assessment()?)),
            ScoringMode::RulesOnlyFallback => {
                Some(Err(AiFailure::without_a_call(AiErrorCode::AiVkeyMissing)))
            }
        };
        Self::new(0x10 + mode as u8, ai.is_some(), |ScoringRequest { snapshot, scoring_config, .. }| {
            let report = rules::evaluate(snapshot, scoring_config);
            Outcome::Completed(blend::conclude(report, scoring_config.weights, ai))
        })
    }

    pub fn failed(code: FailureCode) -> anyhow::Result<Self> {
        Self::new(0x20 + code as u8, true, |_| Outcome::Failed(code))
    }

    /// Each `number` has its own ids and times, so that a consumer's test can load all the examples at once.
    fn new(number: u8, wants_ai: bool, end: impl FnOnce(&ScoringRequest) -> Outcome) -> anyhow::Result<Self> {
        let id = |base: u128| Uuid::from_u128(base + u128::from(number));
        let mut body: Value = serde_json::from_str(REQUEST)?;
        body["request_id"] = json!(id(0x7b0c2f0e_5d1a_4c63_9a52_000000000000));
        if wants_ai {
            body["scoring_config"]["rule_weight"] = json!(0.6);
            body["scoring_config"]["ai_weight"] = json!(0.4);
        }
        let request = ScoringRequest::parse(body.to_string().as_bytes())
            .map_err(|faults| anyhow!("the example request is not valid: {faults:?}"))?;
        let created_at = request.snapshot.captured_at + TimeDelta::microseconds(1_001 * i64::from(number));
        Ok(Self {
            request: body,
            outcome: end(&request),
            event_id: EventId(id(0x01a0f153_e7e0_7000_8e00_000000000000)),
            finished_at: (created_at + TimeDelta::seconds(4)).into(),
            run: RunIdentity {
                run_id: RunId(id(0x01a0f153_d800_7000_8a00_000000000000)),
                app_id: AppId(Uuid::from_u128(0x01a05bfb_7000_7000_8b00_000000000001)),
                account_id: request.account_id,
                request_id: request.request_id,
                subject_ref: request.subject_ref,
                scoring_config_version: request.scoring_config.version.clone(),
                created_at: created_at.into(),
            },
        })
    }

    /// The run while it is still `pending` or `running`.
    pub fn live(&self, status: RunStatus) -> RunDetail {
        RunDetail {
            summary: self.run.summary(status),
            scoring_config_version: self.run.scoring_config_version.clone(),
            ai_profile_version: Some(1),
            finished_at: None,
            result: None,
            error: None,
        }
    }

    pub fn finished(&self) -> RunDetail {
        let run = RunDetail { finished_at: Some(self.finished_at), ..self.live(self.outcome.status()) };
        match &self.outcome {
            Outcome::Completed(result) => RunDetail { result: Some(result.clone()), ..run },
            Outcome::Failed(code) => RunDetail { error: Some((*code).into()), ..run },
        }
    }

    pub fn event(&self, format: EventFormat) -> String {
        event_body(format, self.event_id, &self.run, &self.outcome, self.finished_at)
    }
}

fn assessment() -> anyhow::Result<Assessment> {
    Ok(Assessment {
        score: Score::clamped(85),
        confidence: 0.8,
        reasoning: "Khách hỏi học phí và hẹn ngày đến đăng ký.".into(),
        evidence: vec![Evidence {
            conversation_id: "c-1".parse()?,
            message_id: "m-3".parse()?,
            quote: "Thứ Bảy anh qua đăng ký".into(),
            signal: Signal::Positive,
        }],
        usage: Some(Usage { prompt_tokens: 1900, completion_tokens: 210 }),
        prompt_version: PROMPT_VERSION,
    })
}
