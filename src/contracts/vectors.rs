//! Signature vectors: each event fixture, signed by the code that signs real deliveries.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use domain::{
    values::endpoint::{Endpoint, Environment::Development},
    webhook::{EventFormat, Mapping, Protocol, SigningSecret, TEST_ONLY_PREFIX, TerminalEventOptions},
};
use serde::Serialize;
use serde_json::json;

use super::{example::Example, pack::Pack};

/// Two, so that a consumer can test its rotation.
const KEY_IDS: [&str; 2] = ["test-current", "test-previous"];

#[derive(Serialize)]
struct Vector {
    fixture: String,
    secret: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_id: Option<&'static str>,
    /// The time to which a test sets its clock, in Unix seconds.
    signed_at: i64,
    headers: BTreeMap<&'static str, String>,
    /// The fixture's bytes again, for a test that reads only this file.
    body: String,
}

/// Adds each event as a fixture, byte for byte as it is sent, and `signature-vectors.json` for them all.
pub fn add_events(
    pack: &mut Pack,
    schema: &str,
    format: EventFormat,
    events: &[(&str, Example)],
) -> anyhow::Result<()> {
    let mut vectors = Vec::new();
    for (name, example) in events {
        let body = example.event(format);
        let fixture = pack.add_fixture(name, schema, body.clone());
        let now: DateTime<Utc> = example.finished_at.utc() + TimeDelta::seconds(1);
        for key_id in KEY_IDS {
            let secret = format!("{TEST_ONLY_PREFIX}secret-of-{key_id}");
            let mapping = mapping(format, key_id, &secret)?;
            vectors.push(Vector {
                fixture: fixture.clone(),
                secret,
                key_id: (format.protocol == Protocol::TerminalEvent).then_some(key_id),
                signed_at: now.timestamp(),
                headers: mapping.signed_headers(example.event_id, body.as_bytes(), now).into_iter().collect(),
                body: body.clone(),
            });
        }
    }
    let signed = match format.protocol {
        Protocol::Notification => "<timestamp>.<raw body>",
        Protocol::TerminalEvent => "<event_id>.<timestamp>.<raw body>",
    };
    let file = json!({
        "protocol": format.protocol,
        "algorithm": "HMAC-SHA256",
        "signed_text": signed,
        "test_only": true,
        "warning": "These secrets are public and for tests only. leadscore refuses them in production.",
        "vectors": vectors,
    });
    Ok(pack.add("signature-vectors.json", &file)?)
}

fn mapping(format: EventFormat, key_id: &str, secret: &str) -> anyhow::Result<Mapping> {
    Ok(Mapping {
        url: Endpoint::parse("https://example.com", Development)?,
        secret: SigningSecret::new(secret.into(), Development)?,
        terminal_event: match format.protocol {
            Protocol::Notification => None,
            Protocol::TerminalEvent => {
                Some(TerminalEventOptions { key_id: key_id.parse()?, review: format.review })
            }
        },
    })
}
