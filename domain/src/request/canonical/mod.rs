//! The one spelling of a request: what is stored, and what its fingerprint is taken over.
//!
//! **This form is frozen**, because fingerprints are stored. A field added later must be left out at its default.
//!
//! Every parsed type is destructured here without `..`. A new field therefore does not compile until it is given a
//! place, which matters because two requests that differ only in a forgotten field would replay each other.

#![deny(unused_variables)]

mod config;
mod snapshot;

use std::fmt;

use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use self::{config::ConfigForm, snapshot::SnapshotForm};
use super::ScoringRequest;
use crate::values::{decimal::Decimal, ids::RequestId};

/// SHA-256 of the canonical form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub [u8; 32]);

#[derive(Clone)]
pub struct Canonical {
    /// Itself a valid request, with the same fingerprint.
    pub json: String,
    pub fingerprint: Fingerprint,
}

impl ScoringRequest {
    pub fn canonical(&self) -> Canonical {
        let Self { request_id, account_id, subject_ref, snapshot, scoring_config } = self;
        let form = RequestForm {
            request_id: *request_id,
            account_id: account_id.as_str(),
            subject_ref: subject_ref.as_str(),
            snapshot: SnapshotForm::of(snapshot),
            scoring_config: ConfigForm::of(scoring_config),
        };
        let json = serde_json::to_string(&form).expect("the form has only text keys and valid numbers");
        Canonical { fingerprint: Fingerprint(Sha256::digest(&json).into()), json }
    }
}

/// Shows only the fingerprint, because the rest is customers' text.
impl fmt::Debug for Canonical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canonical").field("fingerprint", &self.fingerprint).finish_non_exhaustive()
    }
}

#[derive(Serialize)]
struct RequestForm<'a> {
    request_id: RequestId,
    account_id: &'a str,
    subject_ref: &'a str,
    snapshot: SnapshotForm<'a>,
    scoring_config: ConfigForm<'a>,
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
