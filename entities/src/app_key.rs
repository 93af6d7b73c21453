//! The key that an app authenticates with.

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

/// A newly issued key. It is shown once, and only its hash is kept.
pub struct AppKey(SecretString);

impl AppKey {
    /// The prefix lets secret scanners and people recognise a leaked key.
    pub fn from_random(bytes: [u8; 32]) -> Self {
        Self(format!("lsk_{}", hex::encode(bytes)).into())
    }

    pub fn reveal(&self) -> &str {
        self.0.expose_secret()
    }

    pub fn hash(&self) -> KeyHash {
        KeyHash::of(self.reveal())
    }
}

/// A key has 256 random bits, so a fast hash is as safe as a slow one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyHash(pub [u8; 32]);

impl KeyHash {
    fn of(key: &str) -> Self {
        Self(Sha256::digest(key).into())
    }

    pub fn from_authorization(header: &str) -> Option<Self> {
        let (scheme, key) = header.trim().split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| Self::of(key.trim_start()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bearer_header_names_a_key() {
        let key = AppKey::from_random([7; 32]);
        let names_it = |header: String| KeyHash::from_authorization(&header) == Some(key.hash());
        assert!(names_it(format!("Bearer {}", key.reveal())));
        assert!(names_it(format!("bearer  {} ", key.reveal())));
        assert!(!names_it(format!("Basic {}", key.reveal())));
        assert!(!names_it(key.reveal().into()));
    }
}
