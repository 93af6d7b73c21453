//! The queue of password checks, which keeps logins from taking the API's processor time.

use std::{sync::Arc, thread};

use entities::admins::PasswordHash;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::admin::{
    error::PageError,
    passwords::{self, Password},
};

const MAX_WAITING_UNKNOWN_DEVICES: usize = 32;

/// Checks one password at a time, so logins take at most one core and one hash's memory.
pub struct PasswordChecker {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for PasswordChecker {
    fn default() -> Self {
        Self { running: Semaphore::new(1).into(), waiting: Semaphore::new(MAX_WAITING_UNKNOWN_DEVICES) }
    }
}

impl PasswordChecker {
    /// Returns `None` if the queue is full. A browser that has logged in before may always wait.
    pub async fn acquire(&self, known_device: bool) -> Option<CheckPermit> {
        let _waiting = if known_device { None } else { Some(self.waiting.try_acquire().ok()?) };
        self.running.clone().acquire_owned().await.ok().map(|permit| CheckPermit { _permit: permit })
    }
}

pub struct CheckPermit {
    _permit: OwnedSemaphorePermit,
}

impl CheckPermit {
    /// Checks on a thread of its own, because the workers' blocking threads parse the API's large bodies.
    pub async fn check(self, password: Password, stored: Option<PasswordHash>) -> Result<bool, PageError> {
        let (sender, is_right) = oneshot::channel();
        let check = move || {
            // The thread holds the permit, so that a client who hangs up does not free it early.
            let _permit = self;
            _ = sender.send(passwords::matches(&password, stored.as_ref()));
        };
        thread::Builder::new().name("password".into()).spawn(check).map_err(PageError::internal)?;
        is_right.await.map_err(PageError::internal)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_strangers_but_not_a_known_browser() {
        let checker = PasswordChecker::default();
        let permit = checker.acquire(false).await;
        let mut waiting: Vec<_> =
            (0..MAX_WAITING_UNKNOWN_DEVICES).map(|_| checker.acquire(false).boxed()).collect();
        assert!(waiting.iter_mut().all(|stranger| stranger.now_or_never().is_none()));

        assert!(checker.acquire(false).await.is_none());
        let mut known = checker.acquire(true).boxed();
        assert!((&mut known).now_or_never().is_none());

        drop((waiting, permit));
        assert!(known.await.is_some());
    }
}
