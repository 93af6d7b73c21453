//! How often a password may be tried.
//!
//! Attempts are counted by name and not by address, because behind a proxy everyone shares one address, and a
//! forwarded one can be made up. That alone would let a stranger lock an admin out, so a browser that has logged in
//! before holds a [`DeviceToken`] and has a count of its own.

use std::time::Duration;

use domain::values::time::Timestamp;
use entities::admins::{
    PasswordHash,
    attempts::{AttemptKey, Attempts},
};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

const MAX_ATTEMPTS: i32 = 5;
/// The window starts at the first attempt, and a successful login ends it early.
pub const ATTEMPT_WINDOW: Duration = Duration::from_mins(5);

/// Returns how long to wait if the last of `attempts` is over the limit.
pub fn wait(attempts: Attempts, now: Timestamp) -> Option<Duration> {
    (attempts.window_ends.utc() - now.utc()).to_std().ok().filter(|_| attempts.count > MAX_ATTEMPTS)
}

/// Proves that a browser once knew an admin's current password. It lets nobody in.
///
/// It is signed with the salted hash, which only the database holds, so a new password invalidates it.
pub struct DeviceToken {
    id: [u8; 16],
}

impl DeviceToken {
    pub fn attempt_key(&self) -> AttemptKey {
        AttemptKey::of_device(self.id)
    }

    /// Returns the value for a cookie.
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
        let wait = |count, now| wait(Attempts { count, window_ends: at(300) }, at(now));
        assert_eq!([wait(5, 100), wait(6, 100), wait(6, 301)], [None, Some(Duration::from_secs(200)), None]);
    }

    #[test]
    fn a_device_token_holds_for_one_password_and_cannot_be_altered() {
        let (password, next) = (PasswordHash("one".into()), PasswordHash("two".into()));
        let cookie = DeviceToken::issue([0; 16], &password);
        assert!(DeviceToken::check(&cookie, &password).is_some());
        assert!(DeviceToken::check(&cookie, &next).is_none());
        for altered in [&format!("1{}", &cookie[1..]), &cookie[..34], &cookie[..32], ""] {
            assert!(DeviceToken::check(altered, &password).is_none(), "{altered}");
        }
    }
}
