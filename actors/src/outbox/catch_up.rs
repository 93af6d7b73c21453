//! Sending the events that wait for a retry as soon as their receiver works again.
//!
//! An early attempt may be an event's last, so each poll risks only a few events for each one that the receiver has
//! just taken. A backlog thus starts slowly and speeds up, and a receiver that fails again stops it. No memory of the
//! outage is needed, so this also works after a restart and on a node that saw none of it.

use std::{collections::HashSet, mem};

use entities::events::{self, Attempt, Disposition, DueQueue};
use tracing::{debug, info};

use super::Outbox;

/// A receiver counts as working if it takes at least this many events for each one that fails.
const DELIVERIES_PER_FAILURE: u32 = 4;
const EVENTS_PER_DELIVERY: u32 = 8;
const MAX_EVENTS_PER_POLL: u32 = 1000;

/// How an app's attempts have ended since the last poll.
#[derive(Clone, Copy, Default)]
pub struct RecentAttempts {
    delivered: u32,
    failed: u32,
}

impl RecentAttempts {
    pub fn add(&mut self, attempt: &Attempt) {
        match attempt.disposition {
            Disposition::Delivered => self.delivered += 1,
            Disposition::DueAt(_) | Disposition::Dead => self.failed += 1,
        }
    }

    fn events_to_bring_forward(self) -> u32 {
        let is_working = self.delivered >= self.failed.saturating_mul(DELIVERIES_PER_FAILURE);
        if is_working {
            self.delivered.saturating_mul(EVENTS_PER_DELIVERY).min(MAX_EVENTS_PER_POLL)
        } else {
            0
        }
    }
}

impl Outbox {
    /// `queues` is what a poll has just found. The next poll finds the events that this makes due.
    pub(super) fn catch_up(&mut self, queues: &[DueQueue]) {
        let apps_with_events: HashSet<_> = queues.iter().map(|queue| queue.app_id).collect();
        for (&app_id, app) in &mut self.apps {
            let count = mem::take(&mut app.recent).events_to_bring_forward();
            if count == 0 || !apps_with_events.contains(&app_id) {
                continue;
            }
            let store = self.sender.store.clone();
            actix::spawn(async move {
                match events::bring_forward(&store, app_id, count).await {
                    Ok(0) => {}
                    Ok(events) => info!(%app_id, events, "the receiver works, so waiting events are due now"),
                    Err(error) => debug!(%error, %app_id, "cannot bring events forward"),
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_receiver_that_takes_most_events_is_sent_more() {
        let events = |(delivered, failed)| RecentAttempts { delivered, failed }.events_to_bring_forward();
        assert_eq!([(0, 0), (0, 9), (3, 1), (1, 0), (4, 1), (5000, 9)].map(events), [0, 0, 0, 8, 32, 1000]);
    }
}
