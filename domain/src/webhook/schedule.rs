//! Decides when an event is tried again, and when it is given up.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::AttemptOutcome;

/// How many attempts an event gets, and gets again with each redelivery.
pub const ATTEMPTS: u32 = 5;
const MAX_DELAYS: usize = ATTEMPTS as usize - 1;
/// This limit keeps the arithmetic on due times, here and in SQL, far from overflow.
const MAX_DELAY: Duration = Duration::from_secs(30 * 24 * 3600);
const JITTER: f64 = 0.2;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EventState {
    Pending,
    Delivered,
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    Delivered,
    RetryIn(Duration),
    Dead,
}

/// The waits between an event's attempts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RetrySchedule([Duration; MAX_DELAYS]);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 1 to {MAX_DELAYS} delays of at most 30 days each, such as 10s,10m,3h,21h")]
pub struct InvalidSchedule;

impl Default for RetrySchedule {
    /// The delays add up to a day, so that a receiver that is down overnight still gets its events.
    fn default() -> Self {
        Self([10, 10 * 60, 3 * 3600, 21 * 3600].map(Duration::from_secs))
    }
}

impl RetrySchedule {
    /// A short list repeats its last delay.
    pub fn new(delays: Vec<Duration>) -> Result<Self, InvalidSchedule> {
        let &last = delays.last().ok_or(InvalidSchedule)?;
        if delays.len() > MAX_DELAYS || delays.iter().any(|&delay| delay > MAX_DELAY) {
            return Err(InvalidSchedule);
        }
        Ok(Self(std::array::from_fn(|index| delays.get(index).copied().unwrap_or(last))))
    }

    /// The sum of the delays, each with the most jitter that it can get.
    pub fn longest(&self) -> Duration {
        self.0.iter().sum::<Duration>().mul_f64(1.0 + JITTER)
    }

    /// `attempts_made` counts from the last redelivery, and includes the attempt that `outcome` is about.
    /// `jitter` is a random number from -1 to 1.
    pub fn next(&self, outcome: AttemptOutcome, attempts_made: u32, jitter: f64) -> NextStep {
        match (outcome, self.0.get(attempts_made.saturating_sub(1) as usize)) {
            (AttemptOutcome::Delivered(_), _) => NextStep::Delivered,
            (AttemptOutcome::Refused(_), _) | (AttemptOutcome::Retry { .. }, None) => NextStep::Dead,
            (AttemptOutcome::Retry { retry_after, .. }, Some(delay)) => {
                let delay = delay.mul_f64(1.0 + JITTER * jitter.clamp(-1.0, 1.0));
                NextStep::RetryIn(delay.max(retry_after.unwrap_or_default()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::webhook::DeliveryError;

    fn retry(after_seconds: Option<u64>) -> AttemptOutcome {
        AttemptOutcome::Retry {
            error: DeliveryError::ReceiverBusy,
            retry_after: after_seconds.map(Duration::from_secs),
        }
    }

    fn wait(seconds: u64) -> NextStep {
        NextStep::RetryIn(Duration::from_secs(seconds))
    }

    fn steps(schedule: RetrySchedule) -> [NextStep; 5] {
        [1, 2, 3, 4, 5].map(|made| schedule.next(retry(None), made, 0.0))
    }

    #[test]
    fn there_are_five_attempts_however_short_the_list() {
        assert_eq!(
            steps(RetrySchedule::default()),
            [wait(10), wait(600), wait(3 * 3600), wait(21 * 3600), NextStep::Dead]
        );
        let short = RetrySchedule::new([1, 2].map(Duration::from_secs).into()).unwrap();
        assert_eq!(steps(short), [wait(1), wait(2), wait(2), wait(2), NextStep::Dead]);
    }

    #[test]
    fn an_empty_long_or_endless_list_is_refused() {
        for delays in [vec![], vec![Duration::ZERO; 5], vec![Duration::MAX]] {
            assert_eq!(RetrySchedule::new(delays), Err(InvalidSchedule));
        }
    }

    #[test]
    fn jitter_is_a_fifth_either_way_and_retry_after_only_lengthens() {
        let first = |outcome, jitter| RetrySchedule::default().next(outcome, 1, jitter);
        assert_eq!(first(retry(None), -1.0), wait(8));
        assert_eq!(first(retry(None), 1.0), wait(12));
        assert_eq!(first(retry(Some(1)), 0.0), wait(10));
        assert_eq!(first(retry(Some(60)), -1.0), wait(60));
    }

    #[test]
    fn a_refusal_is_dead_at_once_and_the_last_attempt_can_deliver() {
        let schedule = RetrySchedule::default();
        assert_eq!(
            schedule.next(AttemptOutcome::Refused(DeliveryError::ReceiverClientError), 1, 0.0),
            NextStep::Dead
        );
        assert_eq!(schedule.next(AttemptOutcome::Delivered(None), 5, 0.0), NextStep::Delivered);
    }
}
