//! Argon2id, and the queue that keeps logins from crowding out the API.

use std::{sync::Arc, thread};

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use domain::admin::{Password, PasswordHash};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::fault::Fault;

const MAX_WAITING_STRANGERS: usize = 32;

/// With the crate's default cost: 19 MiB and two passes.
pub fn hash(password: &Password) -> Result<PasswordHash, argon2::password_hash::Error> {
    Ok(PasswordHash(Argon2::default().hash_password(password.expose().as_bytes())?.to_string()))
}

/// Where there is no hash, this takes as long as where there is one.
fn matches(password: &Password, stored: Option<&PasswordHash>) -> bool {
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

/// Checks one password at a time, so logins take one core and one hash's memory at most.
pub struct Checker {
    turn: Arc<Semaphore>,
    queue: Semaphore,
}

impl Default for Checker {
    fn default() -> Self {
        Self { turn: Semaphore::new(1).into(), queue: Semaphore::new(MAX_WAITING_STRANGERS) }
    }
}

impl Checker {
    /// `None` where the queue is full. A browser that has logged in before always finds a place.
    pub async fn wait_for_turn(&self, known_device: bool) -> Option<Turn> {
        let _place = if known_device { None } else { Some(self.queue.try_acquire().ok()?) };
        self.turn.clone().acquire_owned().await.ok().map(|permit| Turn { _permit: permit })
    }
}

pub struct Turn {
    _permit: OwnedSemaphorePermit,
}

impl Turn {
    /// On a thread of its own, since the workers' blocking threads parse the API's large bodies.
    pub(super) async fn check(self, password: Password, stored: Option<PasswordHash>) -> Result<bool, Fault> {
        let (sender, verdict) = oneshot::channel();
        let check = move || {
            // The thread holds the turn, so that a client who hangs up does not free it early.
            let _turn = self;
            _ = sender.send(matches(&password, stored.as_ref()));
        };
        thread::Builder::new().name("password".into()).spawn(check).map_err(Fault::internal)?;
        verdict.await.map_err(Fault::internal)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_strangers_but_not_a_known_browser() {
        let checker = Checker::default();
        let turn = checker.wait_for_turn(false).await;
        let mut waiting: Vec<_> =
            (0..MAX_WAITING_STRANGERS).map(|_| checker.wait_for_turn(false).boxed()).collect();
        assert!(waiting.iter_mut().all(|stranger| stranger.now_or_never().is_none()));

        assert!(checker.wait_for_turn(false).await.is_none());
        let mut known = checker.wait_for_turn(true).boxed();
        assert!((&mut known).now_or_never().is_none());

        drop((waiting, turn));
        assert!(known.await.is_some());
    }
}
