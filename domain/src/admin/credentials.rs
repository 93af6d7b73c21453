//! An admin's name and password, each in the one spelling that is compared.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

const USERNAME_CHARS: RangeInclusive<usize> = 1..=64;
const PASSWORD_CHARS: RangeInclusive<usize> = 10..=256;

/// In lower case, since a phone capitalises what is typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Username(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 1 to {} letters, digits or any of . _ - + @", USERNAME_CHARS.end())]
pub struct InvalidUsername;

impl Username {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Username {
    type Err = InvalidUsername;

    fn from_str(text: &str) -> Result<Self, InvalidUsername> {
        let name: String = text.trim().to_lowercase().nfc().collect();
        let is_allowed = |c: char| c.is_alphanumeric() || "._-+@".contains(c);
        let is_valid = USERNAME_CHARS.contains(&name.chars().count()) && name.chars().all(is_allowed);
        if is_valid { Ok(Self(name)) } else { Err(InvalidUsername) }
    }
}

impl fmt::Display for Username {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// In NFC, since keyboards differ in how they write an accent.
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
    /// Whatever was typed at a login.
    pub fn offered(text: &str) -> Self {
        Self(text.nfc().collect::<String>().into())
    }

    /// A new password.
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

/// A PHC string: the algorithm, its cost, the salt and the hash.
#[derive(Clone)]
pub struct PasswordHash(pub String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_one_spelling() {
        assert_eq!(" Ha\u{300}@Example.com ".parse::<Username>().unwrap().as_str(), "hà@example.com");
        for name in ["", "two words", "a\0", "<b>", "a\u{202e}", &"a".repeat(65)] {
            assert_eq!(name.parse::<Username>(), Err(InvalidUsername), "{name:?}");
        }
    }

    #[test]
    fn a_password_is_measured_in_composed_characters_and_keeps_its_spaces() {
        assert_eq!(Password::chosen(" ma\u{323}\u{302}t khẩu ").unwrap().expose(), " mật khẩu ");
        assert_eq!(Password::chosen(&"a\u{300}".repeat(9)).unwrap_err(), InvalidPassword::Length);
        assert_eq!(Password::chosen(&"a".repeat(257)).unwrap_err(), InvalidPassword::Length);
        assert_eq!(Password::chosen("long\tenough").unwrap_err(), InvalidPassword::Untypable);
    }
}
