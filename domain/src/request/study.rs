//! Parsing what a study is given: the request that opens it, and its leads with their outcomes.

use chrono::TimeDelta;
use serde::Serialize;
use sha2::{Digest, Sha256};
use strum::{EnumString, VariantNames};

use super::{
    Fault, FieldError, Fingerprint,
    canonical::CanonicalConfig,
    input::{Input, read_body},
    read_request_id, read_subject_ref,
};
use crate::{
    lead::Snapshot,
    rules::ScoringConfig,
    values::{
        ids::{AccountId, RequestId, SubjectRef},
        json::Json,
        moment::{self, Moment},
    },
};

pub const MAX_STUDY_LEADS: u32 = 50_000;
pub const DEFAULT_JUDGE_AFTER_HOURS: u16 = 24;
/// A run holds 90 days of messages, so rules for an older lead could not see how its chat began.
pub const MAX_JUDGE_AFTER_HOURS: u16 = 90 * 24;

/// The request that opens a study.
pub struct StudyRequest {
    pub request_id: RequestId,
    pub account_id: AccountId,
    /// The account's present rules, in their canonical form.
    pub scoring_config: Option<String>,
    pub judge_after_hours: u16,
}

impl StudyRequest {
    pub fn parse(body: &[u8]) -> Result<Self, Vec<FieldError>> {
        read_body(body, |input| {
            input.object(&["request_id", "account_id", "scoring_config", "judge_after_hours"])?;
            let request_id = read_request_id(&input.field("request_id"));
            let account_id = input.field("account_id").text_id();
            let scoring_config = input.field("scoring_config").optional(ScoringConfig::read);
            let hours = input.field("judge_after_hours").optional(read_hours);
            Some(Self {
                request_id: request_id?,
                account_id: account_id?,
                scoring_config: scoring_config?.as_ref().map(|config| CanonicalConfig::of(config).json),
                judge_after_hours: hours?.unwrap_or(DEFAULT_JUDGE_AFTER_HOURS),
            })
        })
    }

    /// Tells a replay from a conflict. Fingerprints are stored, so what goes into them must not change.
    pub fn fingerprint(&self) -> Fingerprint {
        let hash = Sha256::new().chain_update(self.judge_after_hours.to_be_bytes());
        Fingerprint(hash.chain_update(self.scoring_config.as_deref().unwrap_or_default()).finalize().into())
    }
}

fn read_hours(input: &Input) -> Option<u16> {
    input.integer(0..=MAX_JUDGE_AFTER_HOURS.into())?.try_into().ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LeadOutcome {
    Converted,
    Lost,
    Open,
}

/// A lead, and what became of it.
#[derive(Clone)]
pub struct StudyLead {
    pub subject_ref: SubjectRef,
    pub outcome: LeadOutcome,
    /// A converted lead always has this, a lost one may, and an open one never does.
    pub outcome_at: Option<Moment>,
    /// Without a snapshot, the lead is known by its stored runs.
    pub snapshot: Option<Snapshot>,
}

impl StudyLead {
    /// Reads a lead that stands alone, as on one line of JSON Lines.
    pub fn parse(json: &[u8]) -> Result<Self, Vec<FieldError>> {
        read_body(json, Self::read)
    }

    fn read(input: &Input) -> Option<Self> {
        input.object(&["subject_ref", "outcome", "outcome_at", "snapshot"])?;
        let subject_ref = read_subject_ref(input);
        let outcome = read_outcome(&input.field("outcome"));
        let outcome_at = input.field("outcome_at").optional(read_outcome_at);
        // A caller may capture a lead today whose chat is years old.
        let snapshot = input.field("snapshot").optional(|it| Snapshot::read_with_max_age(it, TimeDelta::MAX));
        let outcome_at = match (outcome?, outcome_at?) {
            (LeadOutcome::Open, _) => None,
            (LeadOutcome::Converted, None) => input.field("outcome_at").refuse(
                Fault::Missing,
                "expected when the lead converted, so that nothing is learned from after the sale",
            )?,
            (_, time) => time,
        };
        Some(Self { subject_ref: subject_ref?, outcome: outcome?, outcome_at, snapshot: snapshot? })
    }
}

fn read_outcome(input: &Input) -> Option<LeadOutcome> {
    let outcome = input.as_text().and_then(|name| name.parse().ok());
    outcome.or_else(|| {
        input.refuse(
            Fault::UnknownChoice,
            format_args!("expected one of {}", LeadOutcome::VARIANTS.join(", ")),
        )
    })
}

fn read_outcome_at(input: &Input) -> Option<Moment> {
    let time = match input.json {
        Json::Text(text) => (moment::parse_rfc3339(text).map(Moment::Instant))
            .or_else(|| Moment::parse(text).filter(|time| time.is_day())),
        Json::Number(seconds) => moment::from_unix_seconds(seconds).map(Moment::Instant),
        _ => None,
    };
    input.require(
        time,
        Fault::InvalidTime,
        "expected an RFC 3339 time, a date such as 2026-09-30, or Unix seconds as a number",
    )
}

/// A lead that has passed every check, in the form in which it is stored.
pub struct UploadedLead {
    pub subject_ref: SubjectRef,
    pub has_snapshot: bool,
    /// One line that [`StudyLead::parse`] reads.
    pub json: String,
}

impl UploadedLead {
    /// Reads the body of one upload, which is `{"leads": […]}`.
    pub fn parse_all(body: &[u8]) -> Result<Vec<Self>, Vec<FieldError>> {
        read_body(body, |input| {
            input.object(&["leads"])?;
            input.field("leads").list(|item| {
                let StudyLead { subject_ref, snapshot, .. } = StudyLead::read(item)?;
                let json =
                    serde_json::to_string(item.json).expect("what was read as JSON can be written as JSON");
                Some(Self { subject_ref, has_snapshot: snapshot.is_some(), json })
            })
        })
    }
}

impl Snapshot {
    /// Reads the snapshot of a stored run.
    pub fn parse(json: &[u8]) -> Result<Self, Vec<FieldError>> {
        read_body(json, Self::read)
    }
}
