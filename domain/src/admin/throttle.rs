//! How often a password may be tried.
//!
//! Attempts are counted by name and not by address: behind a proxy everyone shares one, and a forwarded one can be
//! made up. That alone would let a stranger lock an admin out, so a browser that has logged in before holds a
//! [`DevicePass`] and has a count of its own.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::{PasswordHash, Username};
use crate::values::time::Timestamp;

const MAX_ATTEMPTS: i32 = 5;
/// From the first attempt. A good login ends it early.
pub const ATTEMPT_WINDOW: Duration = Duration::from_mins(5);

/// Whose attempts are counted together. A hash, since passwords do get typed as names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counter(pub [u8; 32]);

impl Counter {
    pub fn of_name(username: &Username) -> Self {
        Self(Sha256::new().chain_update("name").chain_update(username.as_str()).finalize().into())
    }

    pub fn of_device(pass: &DevicePass) -> Self {
        Self(Sha256::new().chain_update("device").chain_update(pass.id).finalize().into())
    }
}

/// The attempts of one window, the present one included.
#[derive(Clone, Copy, Debug)]
pub struct Attempts {
    pub count: i32,
    pub window_ends: Timestamp,
}

impl Attempts {
    /// How long to wait, where the present attempt is one too many.
    pub fn wait(self, now: Timestamp) -> Option<Duration> {
        (self.window_ends.utc() - now.utc()).to_std().ok().filter(|_| self.count > MAX_ATTEMPTS)
    }
}

/// Shows that a browser once knew an admin's present password. It lets nobody in.
///
/// It is signed with the salted hash, which only the database holds, so a new password voids it.
pub struct DevicePass {
    id: [u8; 16],
}

impl DevicePass {
    /// The value of a cookie.
    pub fn issue(random_id: [u8; 16], password: &PasswordHash) -> String {
        hex::encode([&random_id[..], &signature(random_id, password).finalize().into_bytes()[..]].concat())
    }

    pub fn check(cookie: &str, password: &PasswordHash) -> Option<Self> {
        let bytes = hex::decode(cookie).ok()?;
        let (&id, signed) = bytes.split_first_chunk()?;
        signature(id, password).verify_slice(signed).ok().map(|()| Self { id })
    }
}

fn signature(id: [u8; 16], password: &PasswordHash) -> Hmac<Sha256> {
    let mac = Hmac::<Sha256>::new_from_slice(password.0.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(id)
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;

    use super::*;

    #[test]
    fn the_sixth_attempt_waits_for_the_end_of_the_window() {
        let at = |seconds| Timestamp::from(DateTime::from_timestamp(seconds, 0).unwrap());
        let wait = |count, now| Attempts { count, window_ends: at(300) }.wait(at(now));
        assert_eq!([wait(5, 100), wait(6, 100), wait(6, 301)], [None, Some(Duration::from_secs(200)), None]);
    }

    #[test]
    fn a_pass_holds_for_one_password_and_cannot_be_altered() {
        let (password, next) = (PasswordHash("one".into()), PasswordHash("two".into()));
        let cookie = DevicePass::issue([0; 16], &password);
        assert!(DevicePass::check(&cookie, &password).is_some());
        assert!(DevicePass::check(&cookie, &next).is_none());
        for altered in [&format!("1{}", &cookie[1..]), &cookie[..34], &cookie[..32], ""] {
            assert!(DevicePass::check(altered, &password).is_none(), "{altered}");
        }
    }
}
