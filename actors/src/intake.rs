//! The memory that requests may take before they are admitted: while they are authenticated, read, and queued.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const BUDGET: usize = 128 << 20;

#[derive(Clone)]
pub struct Intake(Arc<Semaphore>);

impl Default for Intake {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(BUDGET)))
    }
}

impl Intake {
    pub fn reserve(&self, bytes: usize) -> Option<Reservation> {
        self.0.clone().try_acquire_many_owned(bytes.try_into().ok()?).ok().map(Reservation)
    }
}

/// A share of that memory. It travels in the message, so it bounds the queue even after the client has hung up.
pub struct Reservation(OwnedSemaphorePermit);

impl Reservation {
    /// Gives whether there was room.
    #[must_use]
    pub fn grow(&mut self, bytes: usize) -> bool {
        Intake(self.0.semaphore().clone()).reserve(bytes).map(|more| self.0.merge(more.0)).is_some()
    }
}
