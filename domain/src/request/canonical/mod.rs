//! The one spelling of a request: what is stored, and what its fingerprint is taken over.
//!
//! **This form is frozen**, because fingerprints are stored. A field added later must be left out at its default.
//!
//! Every parsed type is destructured here without `..`. A new field therefore does not compile until it is given a
//! place, which matters because two requests that differ only in a forgotten field would replay each other.

#![deny(unused_variables)]

mod config;
mod snapshot;

use std::{fmt, ops::Range};

use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use self::{
    config::{ConfigForm, Purpose},
    snapshot::SnapshotForm,
};
use super::{ScoringRequest, footprint};
use crate::{
    rules::ScoringConfig,
    values::{decimal::Decimal, ids::RequestId},
};

/// SHA-256 of the canonical form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub [u8; 32]);

/// A request in the normal form that is stored, with the fingerprint that tells a replay from a conflict.
#[derive(Clone)]
pub struct Canonical {
    /// This is itself a valid request, with the same meaning.
    pub json: String,
    pub fingerprint: Fingerprint,
    snapshot: Range<usize>,
    scoring_config: Range<usize>,
    pub(super) compiled_bytes: usize,
}

impl Canonical {
    /// The snapshot's JSON, which is stored with its run.
    pub fn snapshot(&self) -> &str {
        &self.json[self.snapshot.clone()]
    }

    /// The rules' JSON, which is stored once for all the runs that have the same.
    pub fn scoring_config(&self) -> &str {
        &self.json[self.scoring_config.clone()]
    }
}

impl ScoringRequest {
    pub fn canonical(&self) -> Canonical {
        let config = CanonicalConfig::of(&self.scoring_config);
        self.canonical_with(&config, 2 * config.json.len())
    }

    /// `config` must be that of this request. `capacity` is a guess at the length of the whole.
    pub(super) fn canonical_with(&self, config: &CanonicalConfig, capacity: usize) -> Canonical {
        let Self { request_id, account_id, subject_ref, snapshot, scoring_config: _ } = self;
        let ids = IdsForm {
            request_id: *request_id,
            account_id: account_id.as_str(),
            subject_ref: subject_ref.as_str(),
        };
        let mut json = Vec::with_capacity(capacity);
        write_json(&mut json, &ids);
        // The two large members follow the ids in the same object.
        json.pop();
        let snapshot =
            add_member(&mut json, "snapshot", |json| write_json(json, &SnapshotForm::of(snapshot)));
        let scoring_config =
            add_member(&mut json, "scoring_config", |json| json.extend(config.json.as_bytes()));
        json.push(b'}');
        // A guess can be far too high, as for a body that is mostly spaces, and the footprint counts only the length.
        if json.capacity() > 2 * json.len() {
            json.shrink_to_fit();
        }
        let rules = config.for_fingerprint.as_ref().unwrap_or(&config.json);
        let digest =
            Sha256::new().chain_update(&json[..scoring_config.start]).chain_update(rules).chain_update("}");
        Canonical {
            fingerprint: Fingerprint(digest.finalize().into()),
            json: into_text(json),
            snapshot,
            scoring_config,
            compiled_bytes: config.compiled_bytes,
        }
    }
}

/// The canonical form of a `scoring_config`.
pub(super) struct CanonicalConfig {
    pub json: String,
    /// The form that the fingerprint is taken over, if that is [another](Purpose).
    pub for_fingerprint: Option<String>,
    /// The memory that the rules take beyond what their JSON shows.
    pub compiled_bytes: usize,
}

impl CanonicalConfig {
    pub fn of(config: &ScoringConfig) -> Self {
        let write = |purpose| {
            let mut json = Vec::with_capacity(128 * config.rules().len());
            write_json(&mut json, &ConfigForm::of(config, purpose));
            into_text(json)
        };
        let mut comparisons = config.rules().iter().flat_map(|rule| rule.condition.comparisons());
        let differs = match config.local_times {
            Some(local_times) => !local_times,
            None => comparisons.any(|comparison| comparison.value_in_utc.is_some()),
        };
        Self {
            json: write(Purpose::Storage),
            for_fingerprint: differs.then(|| write(Purpose::Fingerprint)),
            compiled_bytes: footprint::once_compiled(config),
        }
    }
}

/// Returns where the member's value is.
fn add_member(json: &mut Vec<u8>, name: &str, write_value: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
    [",\"", name, "\":"].iter().for_each(|part| json.extend(part.as_bytes()));
    let start = json.len();
    write_value(json);
    start..json.len()
}

fn write_json(json: &mut Vec<u8>, form: &impl Serialize) {
    serde_json::to_writer(json, form).expect("the form has only text keys and valid numbers");
}

fn into_text(json: Vec<u8>) -> String {
    String::from_utf8(json).expect("JSON is UTF-8")
}

/// Shows only the fingerprint, because the rest is customers' text.
impl fmt::Debug for Canonical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canonical").field("fingerprint", &self.fingerprint).finish_non_exhaustive()
    }
}

#[derive(Serialize)]
struct IdsForm<'a> {
    request_id: RequestId,
    account_id: &'a str,
    subject_ref: &'a str,
}

/// An id, written as an integer if that reads back as the same id, and otherwise as text.
struct IdForm<'a>(&'a str);

impl Serialize for IdForm<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Decimal::parse_plain(self.0) {
            Some(number) if number.is_integer() && number.to_string() == self.0 => {
                number.serialize(serializer)
            }
            _ => serializer.serialize_str(self.0),
        }
    }
}
