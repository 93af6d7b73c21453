//! Whose event an app's receiver gets next. This is policy only: no I/O, and no clock but the times passed in.
//!
//! Each account has a queue of normal events and one of bulk events. A queue's events are either *ready*, which means
//! leased and in memory, or *stored*, which means due in the database. Both count when a turn is given, so an event
//! that is ready never overtakes one whose turn it is.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use domain::{run::Priority, values::time::Timestamp};
use entities::events::{ClaimRequest, QueueKey};

use crate::capacity::Rotation;

/// One in this many of an app's deliveries is kept for an account that has none in flight.
const RESERVE_ONE_IN: usize = 16;
/// A claim takes as many events beyond the free deliveries as were started in this long, and no more.
const PREFETCH: Duration = Duration::from_millis(250);
/// A ready event that waits longer has a slow receiver. It goes back to the database, where any node can take it.
pub const MAX_WAIT: Duration = Duration::from_secs(1);

pub struct DeliverySchedule<E> {
    concurrency: usize,
    /// Only queues with work are kept, so memory does not grow with the accounts ever seen.
    queues: BTreeMap<QueueKey, EventQueue<E>>,
    sending: usize,
    clock: u64,
    rotation: Rotation,
    recent_starts: VecDeque<Instant>,
    is_claiming: bool,
}

struct EventQueue<E> {
    ready: VecDeque<(Instant, E)>,
    stored: Option<Stored>,
    is_claiming: bool,
    sending: usize,
    /// The time at which this queue was last served, by the schedule's clock.
    served_at: u64,
}

/// The database may have due events from this time on. `None` is the start of the queue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stored(Option<Timestamp>);

#[derive(Debug, PartialEq, Eq)]
pub enum DeliveryAction<E> {
    /// Call [`DeliverySchedule::sent`] when the receiver has answered.
    Send(E),
    /// Call [`DeliverySchedule::claimed`] for each of these when the database has answered.
    Claim(Vec<ClaimRequest>),
}

impl<E> EventQueue<E> {
    fn has_events(&self) -> bool {
        !self.ready.is_empty() || self.stored.is_some() || self.is_claiming
    }
}

impl<E> DeliverySchedule<E> {
    pub fn new(concurrency: usize) -> Self {
        let (queues, recent_starts) = Default::default();
        Self {
            concurrency,
            queues,
            sending: 0,
            clock: 0,
            rotation: Rotation::default(),
            recent_starts,
            is_claiming: false,
        }
    }

    /// Returns true if a new event of this queue would be sent soon, and would overtake none.
    pub fn is_keeping_up(&self, key: &QueueKey, now: Instant) -> bool {
        self.queues.get(key).is_none_or(|queue| {
            let is_slow = queue.ready.front().is_some_and(|&(since, _)| now - since > PREFETCH);
            queue.stored.is_none() && !queue.is_claiming && !is_slow
        })
    }

    pub fn add_ready(&mut self, key: &QueueKey, event: E, now: Instant) {
        self.queue(key).ready.push_back((now, event));
    }

    pub fn add_stored(&mut self, key: &QueueKey, due_from: Option<Timestamp>) {
        let queue = self.queue(key);
        queue.stored = Some(queue.stored.map_or(Stored(due_from), |stored| stored.min(Stored(due_from))));
    }

    /// What to do now, if anything. `leases` is how many more events may be leased.
    pub fn next(&mut self, leases: usize, now: Instant) -> Option<DeliveryAction<E>> {
        while self.recent_starts.pop_front_if(|&mut start| now - start > PREFETCH).is_some() {}
        let key = self.whose_turn()?.clone();
        self.clock += 1;
        let queue = self.queues.get_mut(&key)?;
        let Some((_, event)) = queue.ready.pop_front() else {
            return (!self.is_claiming && leases > 0)
                .then(|| DeliveryAction::Claim(self.plan_claim(&key, leases)));
        };
        (queue.sending, queue.served_at) = (queue.sending + 1, self.clock);
        self.sending += 1;
        self.rotation.count_turn(key.priority);
        self.recent_starts.push_back(now);
        Some(DeliveryAction::Send(event))
    }

    pub fn sent(&mut self, key: &QueueKey) {
        self.sending -= 1;
        self.clock += 1;
        if let Some(queue) = self.queues.get_mut(key) {
            (queue.sending, queue.served_at) = (queue.sending - 1, self.clock);
        }
        self.forget_if_idle(key);
    }

    /// Ends a claim. Its events, and word of any that it has left, are added separately.
    pub fn claimed(&mut self, key: &QueueKey) {
        self.is_claiming = false;
        self.queue(key).is_claiming = false;
        self.forget_if_idle(key);
    }

    /// Takes out every ready event of each queue whose first has waited `max_wait`.
    pub fn take_overdue(&mut self, max_wait: Duration, now: Instant) -> Vec<E> {
        let is_overdue = |queue: &&mut EventQueue<E>| {
            queue.ready.front().is_some_and(|&(since, _)| now - since >= max_wait)
        };
        let overdue = self.queues.values_mut().filter(is_overdue).flat_map(|queue| queue.ready.drain(..));
        let events = overdue.map(|(_, event)| event).collect();
        self.queues.retain(|_, queue| queue.has_events() || queue.sending > 0);
        events
    }

    pub fn has_ready(&self) -> bool {
        self.queues.values().any(|queue| !queue.ready.is_empty())
    }

    fn whose_turn(&self) -> Option<&QueueKey> {
        let free = self.concurrency.checked_sub(self.sending).filter(|&free| free > 0)?;
        let is_reserve = free <= self.concurrency / RESERVE_ONE_IN;
        let is_bulk = |key: &QueueKey| key.priority == Priority::Bulk;
        // Bulk events take from the reserve only to keep from being starved.
        let bulk_may_go = !is_reserve
            || (self.rotation.is_bulks_turn()
                && !self.queues.iter().any(|(key, queue)| is_bulk(key) && queue.sending > 0));
        self.queues
            .iter()
            .filter(|(_, queue)| queue.has_events() && (!is_reserve || queue.sending == 0))
            .filter(|(key, _)| bulk_may_go || !is_bulk(key))
            .min_by_key(|(key, queue)| self.rotation.rank(key.priority, queue.sending, queue.served_at))
            .map(|(key, _)| key)
    }

    /// Shares the claim evenly among the queues that have nothing ready, starting with the one whose turn it is.
    fn plan_claim(&mut self, first: &QueueKey, leases: usize) -> Vec<ClaimRequest> {
        let ready: usize = self.queues.values().map(|queue| queue.ready.len()).sum();
        let prefetch = self.recent_starts.len().saturating_sub(ready);
        let total = (self.concurrency - self.sending + prefetch).min(leases);
        let mut empty: Vec<_> = self
            .queues
            .iter_mut()
            .filter(|(_, queue)| queue.ready.is_empty() && queue.stored.is_some())
            .collect();
        empty.sort_by_key(|(key, queue)| (*key != first, key.priority, queue.sending, queue.served_at));
        empty.truncate(total);
        self.is_claiming = true;

        let queues = empty.len();
        let request = |(position, (key, queue)): (usize, (&QueueKey, &mut EventQueue<E>))| {
            queue.is_claiming = true;
            let due_from = queue.stored.take().and_then(|Stored(time)| time);
            let count = total / queues + usize::from(position < total % queues);
            ClaimRequest { queue: key.clone(), due_from, count }
        };
        empty.into_iter().enumerate().map(request).collect()
    }

    /// A new queue joins at the back of the line.
    fn queue(&mut self, key: &QueueKey) -> &mut EventQueue<E> {
        self.clock += 1;
        let new = EventQueue {
            ready: VecDeque::new(),
            stored: None,
            is_claiming: false,
            sending: 0,
            served_at: self.clock,
        };
        self.queues.entry(key.clone()).or_insert(new)
    }

    fn forget_if_idle(&mut self, key: &QueueKey) {
        if self.queues.get(key).is_some_and(|queue| !queue.has_events() && queue.sending == 0) {
            self.queues.remove(key);
        }
    }
}

#[cfg(test)]
#[path = "schedule_tests.rs"]
mod tests;
