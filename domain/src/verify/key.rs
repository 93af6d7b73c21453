use std::time::SystemTime;

use secrecy::{ExposeSecret, SecretString};

use crate::webhook::MIN_SECRET_CHARS;

/// A signing secret that a receiver accepts. `Debug` does not show it, and it is wiped when dropped.
///
/// During a rotation a receiver holds two:
///
/// ```
/// use std::time::{Duration, SystemTime};
///
/// use leadscore_domain::verify::Key;
///
/// # let (new_secret, old_secret) = ("n".repeat(32), "o".repeat(32));
/// let end_of_rotation = SystemTime::UNIX_EPOCH + Duration::from_secs(1_790_841_600);
/// let keys = [
///     Key::new(new_secret)?.with_id("2026-10"),
///     Key::new(old_secret)?.with_id("2026-04").until(end_of_rotation),
/// ];
/// # Ok::<(), leadscore_domain::verify::ShortSecret>(())
/// ```
#[derive(Clone, Debug)]
pub struct Key {
    secret: SecretString,
    id: Option<String>,
    until: Option<SystemTime>,
}

/// The secret is shorter than any that leadscore signs with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a signing secret of at least {MIN_SECRET_CHARS} characters")]
#[non_exhaustive]
pub struct ShortSecret;

impl Key {
    /// Returns a key with no id and no end, which is all that the `notification` protocol needs.
    ///
    /// # Errors
    ///
    /// Fails if `secret` has fewer than 32 characters, so that an empty setting cannot become a key anyone holds.
    pub fn new(secret: impl Into<String>) -> Result<Self, ShortSecret> {
        let key = Self { secret: secret.into().into(), id: None, until: None };
        if key.secret().chars().count() >= MIN_SECRET_CHARS { Ok(key) } else { Err(ShortSecret) }
    }

    /// Names the key by the mapping's `key_id`. A key without an id verifies no terminal event.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Retires the key at `end`, by the receiver's clock.
    #[must_use]
    pub fn until(self, end: SystemTime) -> Self {
        Self { until: Some(end), ..self }
    }

    pub(super) fn secret(&self) -> &str {
        self.secret.expose_secret()
    }

    pub(super) fn has_id(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }

    pub(super) fn is_in_force(&self, now: SystemTime) -> bool {
        self.until.is_none_or(|end| now < end)
    }
}
