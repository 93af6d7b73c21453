//! Each app's share of the Outbox. Like tickets, places are permits held outside the actor, so they outlast a restart.

use std::{collections::HashMap, sync::Arc, time::Duration};

use domain::values::ids::AppId;
use entities::MAX_BATCH_ROWS;
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

/// For each event being sent, this many may be leased: also those about to go, and those whose attempt is being written.
const LEASES_PER_SENDER: usize = 16;
/// A booked event that waits longer than this has a slow receiver, and goes back to the database.
const MAX_WAIT: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Lanes(Arc<Mutex<State>>);

struct State {
    width: usize,
    closed: bool,
    lanes: HashMap<AppId, Lane>,
}

struct Lane {
    senders: Arc<Semaphore>,
    leases: Arc<Semaphore>,
    may_have_due: bool,
    claiming: bool,
    last_claim_was_full: bool,
}

/// The right to hold one lease.
pub struct Place {
    lease: OwnedSemaphorePermit,
    senders: Arc<Semaphore>,
    sender: Option<OwnedSemaphorePermit>,
}

impl Lanes {
    pub fn new(width: usize) -> Self {
        Self(Arc::new(Mutex::new(State { width, closed: false, lanes: HashMap::new() })))
    }

    fn with_open<T>(&self, app: AppId, action: impl FnOnce(&mut Lane) -> Option<T>) -> Option<T> {
        let state = &mut *self.0.lock();
        if state.closed {
            None
        } else {
            action(state.lanes.entry(app).or_insert_with(|| Lane::new(state.width)))
        }
    }

    /// A place for an event that is about to be inserted, unless older ones are waiting for their turn.
    pub fn book(&self, app: AppId) -> Option<Place> {
        self.with_open(
            app,
            |lane| if lane.may_have_due || lane.last_claim_was_full { None } else { lane.place() },
        )
    }

    pub fn wake(&self, app: AppId) {
        self.with_open(app, |lane| {
            lane.may_have_due = true;
            Some(())
        });
    }

    /// Takes every place that can send at once, unless there is none, nothing to claim, or a claim in flight.
    pub fn begin_claim(&self, app: AppId) -> Option<Vec<Place>> {
        self.with_open(app, |lane| {
            if lane.claiming || !lane.may_have_due {
                return None;
            }
            let ready = || {
                Some(Place { sender: Some(lane.senders.clone().try_acquire_owned().ok()?), ..lane.place()? })
            };
            let places: Vec<_> = std::iter::from_fn(ready).take(MAX_BATCH_ROWS).collect();
            (lane.claiming, lane.may_have_due) = (!places.is_empty(), places.is_empty());
            lane.claiming.then_some(places)
        })
    }

    pub fn end_claim(&self, app: AppId, was_full: bool) {
        self.with_open(app, |lane| {
            (lane.claiming, lane.last_claim_was_full) = (false, was_full);
            lane.may_have_due |= was_full;
            Some(())
        });
    }

    pub fn forget_claims(&self) {
        self.0.lock().lanes.values_mut().for_each(|lane| lane.claiming = false);
    }

    /// Attempts in flight go on, and no new one starts.
    pub fn close(&self) {
        let mut state = self.0.lock();
        state.closed = true;
        state.lanes.values().for_each(|lane| lane.senders.close());
    }

    /// Whether nothing is being claimed, sent or written.
    pub fn are_idle(&self) -> bool {
        let state = self.0.lock();
        state.lanes.values().all(|lane| lane.leases.available_permits() == state.width * LEASES_PER_SENDER)
    }
}

impl Lane {
    fn new(width: usize) -> Self {
        let [senders, leases] =
            [width, width * LEASES_PER_SENDER].map(|count| Arc::new(Semaphore::new(count)));
        Self { senders, leases, may_have_due: false, claiming: false, last_claim_was_full: false }
    }

    fn place(&self) -> Option<Place> {
        Some(Place {
            lease: self.leases.clone().try_acquire_owned().ok()?,
            senders: self.senders.clone(),
            sender: None,
        })
    }
}

impl Place {
    /// The right to send. It is dropped as soon as the receiver has answered, so the next event waits for no commit.
    pub async fn turn(&mut self) -> Option<OwnedSemaphorePermit> {
        match self.sender.take() {
            None => timeout(MAX_WAIT, self.senders.clone().acquire_owned()).await.ok()?.ok(),
            ready => ready,
        }
    }

    /// Gives whether the lane had been stalled for want of this place.
    pub fn leave(self) -> bool {
        self.lease.semaphore().available_permits() == 0
    }
}
