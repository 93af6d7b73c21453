//! Pacing decides when the next call with one key may start.
//!
//! A 429 pauses the key, and then calls resume at a low rate that grows with each answer. A further 429 shows where the
//! limit is, so the rate drops a little and grows more slowly. No call is repeated, so each 429 costs a run its AI
//! score.

use std::time::{Duration, Instant};

const DEFAULT_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Rates are in calls a second.
const FIRST_RATE: f64 = 5.0;
const LOWEST_RATE: f64 = 0.2;
const DECREASE: f64 = 0.7;
/// Each answer adds this to the rate, which doubles it every two or three seconds.
const QUICK_GAIN: f64 = 0.35;
/// Near a known limit an answer adds only this, and at most a share of the rate.
const SLOW_GAIN: f64 = 0.1;
const SLOW_GAIN_SHARE: f64 = 0.03;
/// After this long without a 429, what we learnt about the limit is out of date.
const MEMORY: Duration = Duration::from_secs(30);
/// Timers fire late. A call that starts up to this late does not delay the ones after it.
const LATENESS: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    next_call: Option<Instant>,
    slowdown: Option<Slowdown>,
}

#[derive(Clone, Copy, Debug)]
struct Slowdown {
    rate: f64,
    /// Calls that started before this were sent at another rate, and say nothing about the present one.
    since: Instant,
    paused_until: Instant,
    near_limit: bool,
}

impl Pace {
    /// Returns how long the next call has to wait.
    pub fn delay(&self, now: Instant) -> Duration {
        self.next_call.map_or(Duration::ZERO, |next| next.saturating_duration_since(now))
    }

    pub fn is_slowed(&self) -> bool {
        self.slowdown.is_some()
    }

    pub fn is_paused(&self, now: Instant) -> bool {
        self.slowdown.is_some_and(|slowdown| now < slowdown.paused_until)
    }

    /// Returns the time between calls, which is never less than `shortest`.
    pub fn interval(&self, shortest: Duration) -> Duration {
        self.slowdown
            .map_or(shortest, |slowdown| shortest.max(Duration::from_secs_f64(slowdown.rate.recip())))
    }

    pub fn start_call(&mut self, shortest: Duration, now: Instant) {
        let start = self.next_call.filter(|&next| now < next + LATENESS).unwrap_or(now);
        self.next_call = Some(start + self.interval(shortest));
    }

    /// Takes note of a 429 for the call that began at `started`.
    pub fn slow_down(
        &mut self,
        retry_after: Option<Duration>,
        shortest: Duration,
        started: Instant,
        now: Instant,
    ) {
        let paused_until = now + retry_after.unwrap_or(DEFAULT_PAUSE).min(LONGEST_PAUSE);
        self.next_call = self.next_call.max(Some(paused_until));
        let interval = self.interval(shortest);
        let first = Slowdown { rate: FIRST_RATE, since: now, paused_until, near_limit: false };
        let slowdown = self.slowdown.get_or_insert(first);
        slowdown.paused_until = slowdown.paused_until.max(paused_until);
        if started > slowdown.since {
            slowdown.rate = (DECREASE / interval.as_secs_f64()).max(LOWEST_RATE);
            slowdown.since = now;
            slowdown.near_limit = true;
        }
    }

    /// Takes note of an answer to the call that began at `started`, while other calls are waiting for this key.
    pub fn speed_up(&mut self, started: Instant, now: Instant) {
        if let Some(slowdown) = self.slowdown.as_mut().filter(|slowdown| started > slowdown.since) {
            let careful = slowdown.near_limit && now < slowdown.paused_until + MEMORY;
            slowdown.rate +=
                if careful { SLOW_GAIN.min(slowdown.rate * SLOW_GAIN_SHARE) } else { QUICK_GAIN };
        }
    }

    /// Returns true if a key that no call is waiting for can be treated as new.
    pub fn can_be_forgotten(&self, now: Instant) -> bool {
        self.delay(now).is_zero()
            && self.slowdown.is_none_or(|slowdown| now >= slowdown.paused_until + MEMORY)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_429_pauses_for_retry_after_within_limits() {
        let now = Instant::now();
        for (asked, pause) in [(None, 1), (Some(0), 0), (Some(7), 7), (Some(u64::MAX), 60)] {
            let mut pace = Pace::default();
            pace.slow_down(asked.map(Duration::from_secs), Duration::ZERO, now, now);
            assert_eq!(pace.delay(now), SECOND * pause);
            assert!(!pace.can_be_forgotten(now + SECOND * pause) && pace.can_be_forgotten(now + SECOND * 90));
        }
    }

    #[test]
    fn calls_that_were_already_in_flight_do_not_move_the_rate() {
        let (mut pace, started) = (Pace::default(), Instant::now());
        for later in 1..50 {
            pace.slow_down(None, Duration::ZERO, started, started + SECOND * later);
            pace.speed_up(started, started + SECOND * later);
        }
        assert_eq!(pace.interval(Duration::ZERO), SECOND / 5);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn calls_never_get_ahead_of_the_stated_interval(
            interval in 1..500_u64,
            lateness in prop::collection::vec(0..60_u64, 2..60),
        ) {
            let (mut pace, mut now, mut starts) = (Pace::default(), Instant::now(), Vec::new());
            let interval = Duration::from_millis(interval);
            for late in lateness {
                now += pace.delay(now) + Duration::from_millis(late);
                pace.start_call(interval, now);
                starts.push(now);
                for (calls, earlier) in (0..).zip(starts.iter().rev()) {
                    prop_assert!(now - *earlier + LATENESS >= interval * calls);
                }
            }
        }
    }
}
