//! Parsing a request whose rules have been parsed before.
//!
//! An account sends the same `scoring_config` with every lead, and it is most of the work of parsing. This is only a
//! shortcut for valid requests: where it returns `None`, [`ScoringRequest::parse`] decides and names the faults.

use std::{borrow::Cow, sync::Arc};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Canonical, MAX_BODY_BYTES, ScoringRequest, canonical::CanonicalConfig, footprint, input::read_body,
};
use crate::rules::ScoringConfig;

/// A body in which the account and the rules have been found, and nothing has been checked yet.
pub struct Outline<'a> {
    body: &'a str,
    members: Members<'a>,
}

#[derive(Deserialize)]
struct Members<'a> {
    #[serde(borrow)]
    account_id: Cow<'a, str>,
    #[serde(borrow)]
    scoring_config: &'a RawValue,
}

/// A valid `scoring_config`, with all that follows from its bytes.
pub struct CompiledRules {
    source: Box<str>,
    config: Arc<ScoringConfig>,
    canonical: CanonicalConfig,
    compact_len: usize,
}

impl CompiledRules {
    /// Returns an estimate of its memory in bytes.
    pub fn footprint(&self) -> usize {
        let CanonicalConfig { json, for_fingerprint, compiled_bytes } = &self.canonical;
        self.source.len()
            + json.len()
            + for_fingerprint.as_ref().map_or(0, String::len)
            + footprint::once_parsed(json)
            + compiled_bytes
    }
}

impl<'a> Outline<'a> {
    pub fn of(body: &'a [u8]) -> Option<Self> {
        let body = simdutf8::basic::from_utf8(body).ok()?;
        Some(Self { body, members: serde_json::from_str(body).ok()? })
    }

    pub fn account_id(&self) -> &str {
        &self.members.account_id
    }

    /// Returns true if `rules` were compiled from the very bytes that this body has.
    pub fn has_rules(&self, rules: &CompiledRules) -> bool {
        self.rules_source() == &*rules.source
    }

    pub fn compile_rules(&self) -> Option<CompiledRules> {
        let source = self.rules_source();
        let compiled = read_body(source.as_bytes(), |input| {
            let config = Arc::new(ScoringConfig::read(input)?);
            let canonical = CanonicalConfig::of(&config);
            Some(CompiledRules { source: source.into(), config, canonical, compact_len: input.body_len })
        });
        compiled.ok()
    }

    /// Returns what [`ScoringRequest::parse`] and [`ScoringRequest::canonical`] would.
    pub fn parse_with(&self, rules: &CompiledRules) -> Option<(ScoringRequest, Canonical)> {
        if !self.has_rules(rules) {
            return None;
        }
        // The rules' text is a slice of the body, so the two addresses give its position.
        let start = self.rules_source().as_ptr().addr() - self.body.as_ptr().addr();
        let without_rules = [&self.body[..start], "null", &self.body[start + rules.source.len()..]].concat();
        let request = read_body(without_rules.as_bytes(), |input| {
            let fits = input.body_len + rules.compact_len <= MAX_BODY_BYTES;
            ScoringRequest::read(input, |_| fits.then(|| rules.config.clone()))
        });
        let request = request.ok()?;
        let canonical = request.canonical_with(&rules.canonical, self.body.len());
        Some((request, canonical))
    }

    fn rules_source(&self) -> &'a str {
        self.members.scoring_config.get()
    }
}
