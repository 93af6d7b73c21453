//! One app's share of the Outbox.

use std::sync::Arc;

use entities::MAX_BATCH_ROWS;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A place is free again as soon as the receiver has answered, so the next claim need not wait for a commit. This
/// many times the lane's width may be sent or waiting for that commit.
const UNSETTLED_PER_PLACE: usize = 4;

pub struct Lane {
    width: usize,
    sending: Arc<Semaphore>,
    unsettled: Arc<Semaphore>,
    may_have_due: bool,
    claiming: bool,
}

pub struct Place {
    pub sending: OwnedSemaphorePermit,
    pub unsettled: OwnedSemaphorePermit,
}

pub type Places = Vec<Place>;

impl Lane {
    pub fn new(width: usize) -> Self {
        let places = |count| Arc::new(Semaphore::new(count));
        let (sending, unsettled) = (places(width), places(width * UNSETTLED_PER_PLACE));
        Self { width, sending, unsettled, may_have_due: false, claiming: false }
    }

    pub fn wake(&mut self) {
        self.may_have_due = true;
    }

    /// Takes every free place, unless there is none, nothing to claim, or a claim already in flight.
    pub fn begin_claim(&mut self) -> Option<Places> {
        if self.claiming || !self.may_have_due {
            return None;
        }
        let take = |places: &Arc<Semaphore>| places.clone().try_acquire_owned().ok();
        let free = std::iter::from_fn(|| {
            Some(Place { sending: take(&self.sending)?, unsettled: take(&self.unsettled)? })
        });
        let places: Places = free.take(MAX_BATCH_ROWS).collect();
        if places.is_empty() {
            return None;
        }
        (self.claiming, self.may_have_due) = (true, false);
        Some(places)
    }

    pub fn end_claim(&mut self, may_have_more: bool) {
        self.claiming = false;
        self.may_have_due |= may_have_more;
    }

    pub fn is_idle(&self) -> bool {
        self.unsettled.available_permits() == self.width * UNSETTLED_PER_PLACE
    }
}
