//! An admin's name, normalised so that it has one spelling.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

const USERNAME_CHARS: RangeInclusive<usize> = 1..=64;

/// It is kept in lower case, because phones capitalise the first letter that is typed.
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
}
