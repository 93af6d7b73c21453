//! An admin's password, and its Argon2id hash.

use std::ops::RangeInclusive;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use entities::admins::PasswordHash;
use secrecy::{ExposeSecret, SecretString};
use unicode_normalization::UnicodeNormalization;

const PASSWORD_CHARS: RangeInclusive<usize> = 10..=256;

/// It is normalised to NFC, because keyboards differ in how they encode an accent.
#[derive(Debug)]
pub struct Password(SecretString);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidPassword {
    #[error("choose a password of {} to {} characters", PASSWORD_CHARS.start(), PASSWORD_CHARS.end())]
    Length,
    #[error("choose a password without control characters, which cannot be typed into the login page")]
    Untypable,
}

impl Password {
    /// Takes whatever was typed at a login, without checking it.
    pub fn offered(text: &str) -> Self {
        Self(text.nfc().collect::<String>().into())
    }

    /// Checks a new password against the rules for choosing one.
    pub fn chosen(text: &str) -> Result<Self, InvalidPassword> {
        let password = Self::offered(text);
        if !PASSWORD_CHARS.contains(&password.expose().chars().count()) {
            Err(InvalidPassword::Length)
        } else if text.contains(char::is_control) {
            Err(InvalidPassword::Untypable)
        } else {
            Ok(password)
        }
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

/// Hashes with the crate's default cost: 19 MiB and two passes.
pub fn hash(password: &Password) -> Result<PasswordHash, argon2::password_hash::Error> {
    Ok(PasswordHash(Argon2::default().hash_password(password.expose().as_bytes())?.to_string()))
}

/// Returns true if the password is right. Without a stored hash it takes just as long, so that the time does not
/// reveal which names exist.
pub(super) fn matches(password: &Password, stored: Option<&PasswordHash>) -> bool {
    match stored {
        Some(stored) => {
            Argon2::default().verify_password(password.expose().as_bytes(), stored.0.as_str()).is_ok()
        }
        None => {
            _ = std::hint::black_box(hash(password));
            false
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_measured_in_composed_characters_and_keeps_its_spaces() {
        assert_eq!(Password::chosen(" ma\u{323}\u{302}t khẩu ").unwrap().expose(), " mật khẩu ");
        assert_eq!(Password::chosen(&"a\u{300}".repeat(9)).unwrap_err(), InvalidPassword::Length);
        assert_eq!(Password::chosen(&"a".repeat(257)).unwrap_err(), InvalidPassword::Length);
        assert_eq!(Password::chosen("long\tenough").unwrap_err(), InvalidPassword::Untypable);
    }
}
