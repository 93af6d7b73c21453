//! How soon a run is told that the node is overloaded.
//!
//! A refused run costs a third as much as one that is scored, since only the database can tell it from a replay. Callers
//! that ignore `Retry-After` would spend the node's cores on refusals, so beyond a burst those leave at a steady rate.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

const INTERVAL: Duration = Duration::from_millis(10);
const BURST: u32 = 200;
/// This is less than the shortest `Retry-After`.
const MAX_WAIT: Duration = Duration::from_millis(500);

static PACE: Mutex<Pace> = Mutex::new(Pace { rested_at: None });

struct Pace {
    /// The time from which a whole burst may leave at once again.
    rested_at: Option<Instant>,
}

/// Waits until one more refusal may leave.
pub async fn wait() {
    let wait = PACE.lock().next_wait(Instant::now());
    if !wait.is_zero() {
        tokio::time::sleep(wait).await;
    }
}

impl Pace {
    fn next_wait(&mut self, now: Instant) -> Duration {
        let backlog = self.rested_at.map_or(Duration::ZERO, |time| time.saturating_duration_since(now));
        let backlog = (backlog + INTERVAL).min(INTERVAL * BURST + MAX_WAIT);
        self.rested_at = Some(now + backlog);
        backlog.saturating_sub(INTERVAL * BURST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_leaves_at_once_and_a_flood_waits_no_longer_than_the_limit_and_is_soon_forgotten() {
        let (mut pace, start) = (Pace { rested_at: None }, Instant::now());

        let waits: Vec<Duration> = (0..10_000).map(|_| pace.next_wait(start)).collect();

        assert_eq!(waits[BURST as usize - 1..][..3], [Duration::ZERO, INTERVAL, 2 * INTERVAL]);
        assert_eq!(waits.last(), Some(&MAX_WAIT));
        assert_eq!(pace.next_wait(start + MAX_WAIT + INTERVAL), Duration::ZERO);
    }
}
