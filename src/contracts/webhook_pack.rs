//! `lead-scoring-webhook/v1`: the `terminal-event` protocol.

use domain::{
    run::{FailureCode, result::ScoringMode},
    webhook::{
        Acknowledgement, EventFormat, Protocol, Receipt, ReviewPolicy,
        body::{EventType, EventVersion, TerminalEvent},
    },
};
use serde_json::{json, to_string};
use strum::IntoEnumIterator;

use super::{example::Example, pack::Pack, vectors};
use crate::listen::inbox::{self, ErrorReply, ReceiveError};

const EVENT: &str = "event.schema.json";
const RECEIPT: &str = "webhook-ingest-response.schema.json";
const ERROR_REPLY: &str = "webhook-ingest-error-response.schema.json";

pub fn build() -> anyhow::Result<Pack> {
    let mut pack = Pack::new("lead-scoring-webhook/v1");
    pack.add_schema::<TerminalEvent>(EVENT)?;
    pack.add_schema::<Receipt>(RECEIPT)?;
    pack.add_schema::<ErrorReply>(ERROR_REPLY)?;

    let format = EventFormat {
        protocol: Protocol::TerminalEvent,
        review: ReviewPolicy { degraded: true, confidence_below: None },
    };
    let events = [
        ("completed", Example::completed(ScoringMode::Hybrid)?),
        ("review_required", Example::completed(ScoringMode::RulesOnlyFallback)?),
        ("worker_interrupted", Example::failed(FailureCode::WorkerInterrupted)?),
        ("internal_error", Example::failed(FailureCode::InternalError)?),
    ];
    vectors::add_events(&mut pack, EVENT, format, &events)?;
    for outcome in Acknowledgement::iter() {
        pack.add_fixture(&format!("acknowledgements/{outcome}"), RECEIPT, to_string(&Receipt { outcome })?);
    }
    pack.add_fixture("tenant-unavailable", ERROR_REPLY, to_string(&ReceiveError::NotAllowed.reply().1)?);

    pack.finish(json!({
        "pack": "lead-scoring-webhook",
        "pack_version": "1.0.0",
        "protocol": Protocol::TerminalEvent,
        "event_type": EventType::RunTerminal,
        "event_version": EventVersion::V1,
        "receiver_path": inbox::path(Protocol::TerminalEvent),
    }))
}
