//! Where an app's events go, and how they are signed.

use std::{fmt, str::FromStr};

use chrono::{DateTime, SecondsFormat, Utc};
use secrecy::{ExposeSecret, SecretString};

use super::{
    EventFormat, Protocol, ReviewPolicy,
    signature::{notification, terminal_event},
};
use crate::values::{
    endpoint::{Endpoint, Environment},
    ids::EventId,
};

pub const MIN_SECRET_CHARS: usize = 32;
/// Every secret that the contract packs publish starts with this.
pub const TEST_ONLY_PREFIX: &str = "leadscore-test-only-";
const MAX_KEY_ID_CHARS: usize = 128;

#[derive(Clone, Debug)]
pub struct SigningSecret(SecretString);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidSecret {
    #[error("expected at least {MIN_SECRET_CHARS} characters; `openssl rand -hex 32` makes a good secret")]
    Short,
    #[error("expected a secret of your own, not a test-only one; `openssl rand -hex 32` makes one")]
    TestOnly,
}

impl SigningSecret {
    pub fn new(secret: String, environment: Environment) -> Result<Self, InvalidSecret> {
        let secret = Self(secret.into());
        if secret.expose().chars().count() < MIN_SECRET_CHARS {
            Err(InvalidSecret::Short)
        } else if environment == Environment::Production && secret.expose().starts_with(TEST_ONLY_PREFIX) {
            Err(InvalidSecret::TestOnly)
        } else {
            Ok(secret)
        }
    }

    pub(crate) fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

/// Tells a receiver which of its secrets signed an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyId(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 1 to {MAX_KEY_ID_CHARS} ASCII letters, digits or punctuation marks, without spaces")]
pub struct InvalidKeyId;

impl FromStr for KeyId {
    type Err = InvalidKeyId;

    fn from_str(text: &str) -> Result<Self, InvalidKeyId> {
        let fits = (1..=MAX_KEY_ID_CHARS).contains(&text.len());
        let visible = text.bytes().all(|byte| byte.is_ascii_graphic());
        if fits && visible { Ok(Self(text.into())) } else { Err(InvalidKeyId) }
    }
}

impl fmt::Display for KeyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The settings that only the `terminal-event` protocol has.
#[derive(Clone, Debug, PartialEq)]
pub struct TerminalEventOptions {
    pub key_id: KeyId,
    pub review: ReviewPolicy,
}

/// One app's receiver.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub url: Endpoint,
    pub secret: SigningSecret,
    /// The event's options, or `None` if the protocol is `notification`.
    pub terminal_event: Option<TerminalEventOptions>,
}

impl Mapping {
    pub fn format(&self) -> EventFormat {
        match &self.terminal_event {
            None => Protocol::Notification.into(),
            Some(options) => EventFormat { protocol: Protocol::TerminalEvent, review: options.review },
        }
    }

    pub fn protocol(&self) -> Protocol {
        self.format().protocol
    }

    /// Returns the headers that authenticate one attempt. `Content-Type` is not among them.
    pub fn signed_headers(
        &self,
        id: EventId,
        body: &[u8],
        now: DateTime<Utc>,
    ) -> Vec<(&'static str, String)> {
        let secret = self.secret.expose();
        match &self.terminal_event {
            None => {
                let timestamp = now.to_rfc3339_opts(SecondsFormat::Secs, true);
                let signature = notification::sign(secret, &timestamp, body);
                vec![(notification::TIMESTAMP, timestamp), (notification::SIGNATURE, signature)]
            }
            Some(TerminalEventOptions { key_id, .. }) => {
                let (id, timestamp) = (id.to_string(), now.timestamp().to_string());
                let signature = terminal_event::sign(secret, &id, &timestamp, body);
                vec![
                    (terminal_event::ID, id),
                    (terminal_event::KEY_ID, key_id.to_string()),
                    (terminal_event::TIMESTAMP, timestamp),
                    (terminal_event::SIGNATURE, signature),
                ]
            }
        }
    }
}

#[cfg(test)]
impl Mapping {
    /// Signs with `secret`, under the key id `k1`.
    pub(crate) fn for_tests(protocol: Protocol, secret: &str) -> Self {
        Self {
            url: Endpoint::parse("https://example.com/hook", Environment::Production).unwrap(),
            secret: SigningSecret::new(secret.into(), Environment::Production).unwrap(),
            terminal_event: match protocol {
                Protocol::Notification => None,
                Protocol::TerminalEvent => {
                    Some(TerminalEventOptions { key_id: KeyId("k1".into()), review: ReviewPolicy::default() })
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::{Environment::*, *};

    const SECRET: &str = "0123456789abcdef0123456789abcdef";

    fn headers(protocol: Protocol) -> Vec<String> {
        let now = "2026-09-30T08:00:05.999Z".parse().unwrap();
        let headers =
            Mapping::for_tests(protocol, SECRET).signed_headers(EventId(Uuid::from_u128(1)), b"{}", now);
        headers.iter().map(|(name, value)| format!("{name}: {value}")).collect()
    }

    /// The digests are those of `openssl dgst -sha256 -hmac`.
    #[test]
    fn signatures_match_another_implementation() {
        assert_eq!(
            headers(Protocol::Notification),
            [
                "X-Webhook-Timestamp: 2026-09-30T08:00:05Z",
                "X-Webhook-Signature: sha256=3edf81e69118acfd6b92a75a4d0108393a498ebaf9696cd1a10d705d4e8b4b15",
            ]
        );
        assert_eq!(
            headers(Protocol::TerminalEvent),
            [
                "X-DotB-Webhook-Id: 00000000-0000-0000-0000-000000000001",
                "X-DotB-Webhook-Key-Id: k1",
                "X-DotB-Webhook-Timestamp: 1790755205",
                "X-DotB-Webhook-Signature: v1=0b5333e8e720cd87e5a41133711984f343be00af599069130795960bf46501bd",
            ]
        );
    }

    #[test]
    fn debug_hides_the_secret() {
        assert!(!format!("{:?}", Mapping::for_tests(Protocol::Notification, SECRET)).contains(SECRET));
    }

    #[test]
    fn short_and_published_secrets_are_refused() {
        let refusal = |secret: &str, environment| SigningSecret::new(secret.into(), environment).err();
        assert_eq!(refusal(&"é".repeat(31), Development), Some(InvalidSecret::Short));
        let published = format!("{TEST_ONLY_PREFIX}{SECRET}");
        assert_eq!(refusal(&published, Production), Some(InvalidSecret::TestOnly));
        assert_eq!(refusal(&published, Development), None);
    }

    #[test]
    fn a_key_id_is_safe_in_a_header() {
        assert!("2026-09/a".parse::<KeyId>().is_ok());
        for text in ["", " k", "k\r\nHost: x", "khóa", &"k".repeat(129)] {
            assert_eq!(text.parse::<KeyId>(), Err(InvalidKeyId), "{text:?}");
        }
    }
}
