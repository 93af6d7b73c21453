//! The random value in a cookie, and the CSRF token that is derived from it.

use entities::admins::{PasswordHash, sessions::TokenHash};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use uuid::Uuid;

pub struct Token([u8; 32]);

impl Token {
    pub fn from_random(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// Derives a session's token from the login cookie, so that both requests of a double click open one session.
    /// It takes the browser's cookie and the stored hash together, so neither is enough to compute it.
    pub fn derive_session(&self, form_id: Uuid, password: &PasswordHash) -> Self {
        let hash = Sha256::new().chain_update("session").chain_update(self.0).chain_update(form_id);
        Self(hash.chain_update(&password.0).finalize().into())
    }

    pub fn from_cookie(value: &str) -> Option<Self> {
        hex::FromHex::from_hex(value).ok().map(Self)
    }

    pub fn to_cookie(&self) -> String {
        hex::encode(self.0)
    }

    pub fn hash(&self) -> TokenHash {
        TokenHash(Sha256::digest(self.0).into())
    }

    /// A hash needs no storage and no key that nodes would have to share, and it reveals nothing about the cookie.
    pub fn csrf_token(&self) -> String {
        hex::encode(Sha256::new().chain_update("csrf").chain_update(self.0).finalize())
    }

    pub fn accepts(&self, csrf_token: &str) -> bool {
        self.csrf_token().as_bytes().ct_eq(csrf_token.as_bytes()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_accepts_its_own_csrf_token_only() {
        let (token, other) = (Token::from_random([1; 32]), Token::from_random([2; 32]));
        assert!(Token::from_cookie(&token.to_cookie()).unwrap().accepts(&token.csrf_token()));
        for wrong in [other.csrf_token(), token.to_cookie(), hex::encode(token.hash().0), String::new()] {
            assert!(!token.accepts(&wrong));
        }
        assert!(Token::from_cookie("0101").is_none());
    }
}
