//! A request to score a lead: reading it, checking it and giving it a fingerprint.

pub mod body;
mod build;
mod canonical;
mod compiled;
mod condition;
mod config;
mod error;
mod footprint;
mod input;
mod limits;
mod operand;
mod rule;
mod snapshot;
pub mod study;
mod weights;

use std::{fmt, sync::Arc};

use uuid::Uuid;

use self::input::{Input, read_body};
pub use self::{
    canonical::{Canonical, Fingerprint},
    compiled::{CompiledRules, Outline},
    error::{Fault, FieldError},
    limits::*,
};
use crate::{
    lead::Snapshot,
    rules::ScoringConfig,
    values::ids::{AccountId, RequestId, SubjectRef},
};

/// A request that has passed every check.
#[derive(Clone)]
pub struct ScoringRequest {
    pub request_id: RequestId,
    pub account_id: AccountId,
    pub subject_ref: SubjectRef,
    pub snapshot: Snapshot,
    pub scoring_config: Arc<ScoringConfig>,
}

impl ScoringRequest {
    /// Fails with 1 to [`MAX_ERRORS`] faults.
    pub fn parse(body: &[u8]) -> Result<Self, Vec<FieldError>> {
        read_body(body, |input| Self::read(input, |config| ScoringConfig::read(config).map(Arc::new)))
    }

    fn read(input: &Input, read_config: impl FnOnce(&Input) -> Option<Arc<ScoringConfig>>) -> Option<Self> {
        input.object(&[
            "request_id",
            "account_id",
            "subject_ref",
            "snapshot",
            "scoring_config",
            "ai_profile",
        ])?;
        let request_id = read_request_id(&input.field("request_id"));
        let account_id = input.field("account_id").text_id();
        let subject_ref = read_subject_ref(input);
        let snapshot = Snapshot::read(&input.field("snapshot"));
        let scoring_config = read_config(&input.field("scoring_config"));
        check_ai_profile(&input.field("ai_profile"));
        Some(Self {
            request_id: request_id?,
            account_id: account_id?,
            subject_ref: subject_ref?,
            snapshot: snapshot?,
            scoring_config: scoring_config?,
        })
    }

    /// The `Idempotency-Key` header must be the `request_id`, in any usual spelling.
    pub fn check_idempotency_key(&self, header: Option<&[u8]>) -> Result<(), FieldError> {
        let key = header.unwrap_or_default().trim_ascii();
        let unquoted = key.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(key);
        if Uuid::try_parse_ascii(unquoted).is_ok_and(|uuid| uuid == self.request_id.0) {
            return Ok(());
        }
        Err(FieldError {
            pointer: "/request_id".into(),
            code: Fault::IdMismatch,
            detail: "expected the same UUID in the Idempotency-Key header".into(),
        })
    }
}

/// Shows only the id, because the rest is customers' text.
impl fmt::Debug for ScoringRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScoringRequest").field("request_id", &self.request_id).finish_non_exhaustive()
    }
}

/// Reads the body of a preview, whose two members are checked as those of a run are.
pub fn parse_preview(body: &[u8]) -> Result<(Snapshot, ScoringConfig), Vec<FieldError>> {
    read_body(body, |input| {
        input.object(&["snapshot", "scoring_config"])?;
        Snapshot::read(&input.field("snapshot")).zip(ScoringConfig::read(&input.field("scoring_config")))
    })
}

fn read_request_id(input: &Input) -> Option<RequestId> {
    let is_canonical = |text: &&str| text.len() == 36 && !text.bytes().any(|byte| byte.is_ascii_uppercase());
    let uuid = input.as_text().filter(is_canonical).and_then(|text| Uuid::try_parse(text).ok());
    input.require(uuid.map(RequestId), Fault::InvalidId, "expected a UUID in lower case, with hyphens")
}

fn read_subject_ref(request: &Input) -> Option<SubjectRef> {
    let input = request.field("subject_ref");
    let subject_ref: SubjectRef = input.text_id()?;
    match request.field("snapshot").field("lead_profile").field("ems_lead_id").as_text() {
        Some(lead_id) if lead_id != subject_ref.as_str() => {
            input.refuse(Fault::IdMismatch, "expected the same text as snapshot.lead_profile.ems_lead_id")
        }
        _ => Some(subject_ref),
    }
}

fn check_ai_profile(input: &Input) {
    match input.as_text() {
        Some("medium") => {}
        Some(depth @ ("light" | "heavy")) => {
            input.report(
                Fault::UnknownChoice,
                format_args!("the {depth} profile is not supported; expected \"medium\""),
            );
        }
        _ if input.is_absent() => {}
        _ => input.report(Fault::UnknownChoice, "expected \"medium\""),
    }
}

#[cfg(test)]
mod tests;
