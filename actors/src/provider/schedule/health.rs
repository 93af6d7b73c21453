//! Whether the provider is failing, as opposed to merely busy.
//!
//! It is failing when its recent calls have mostly timed out or been unavailable. A hung provider would take a whole
//! timeout to show that, so it is also failing when its open calls have been silent for far longer than usual.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use domain::ai::AiErrorCode;

use crate::capacity::moving_average;

const RECENT_CALLS: usize = 16;
const RECENT: Duration = Duration::from_secs(60);
/// Fewer calls than this prove nothing, and this many answers in a row end an outage.
const ENOUGH_CALLS: usize = 4;
/// Silence counts from this many times a usual call, but never from less than `SHORTEST_SILENCE`.
const FAR_LONGER: u32 = 5;
const SHORTEST_SILENCE: Duration = Duration::from_secs(5);
/// A provider that has not answered yet may be silent for this long.
const FIRST_SILENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Health {
    /// The time at which each recent call ended, and whether the provider answered. The newest is first.
    recent: VecDeque<(Instant, bool)>,
    usual_call: Option<Duration>,
    last_answer: Option<Instant>,
    silence: Duration,
    is_hung: bool,
}

impl Health {
    pub fn record(&mut self, error: Option<AiErrorCode>, started: Instant, now: Instant) {
        use AiErrorCode::{AiAuthFailed, AiQuotaExceeded, AiRateLimited, AiTimeout, AiUnavailable};
        let answered = match error {
            // These are about one tenant's key, and a gateway gives them whether or not its model is up.
            Some(AiAuthFailed | AiQuotaExceeded | AiRateLimited) => return,
            Some(AiTimeout | AiUnavailable) => false,
            _ => true,
        };
        self.recent.push_front((now, answered));
        self.recent.truncate(RECENT_CALLS);
        if answered {
            (self.last_answer, self.silence, self.is_hung) = (Some(now), Duration::ZERO, false);
        }
        if error.is_none() {
            self.usual_call = Some(moving_average(self.usual_call, now - started));
        }
    }

    /// Measures the silence, given when each open call started. It goes by the median call, so that neither one stuck
    /// call nor a stream of new ones decides.
    pub fn check_open_calls(&mut self, mut starts: Vec<Instant>, slots: usize, now: Instant) {
        self.recent.retain(|&(ended, _)| now - ended < RECENT);
        starts.sort_unstable();
        let silent_since =
            starts.get(starts.len() / 2).map(|&median| median.max(self.last_answer.unwrap_or(median)));
        self.silence = silent_since.map_or(Duration::ZERO, |since| now - since);
        let is_too_long = match self.usual_call {
            Some(usual) => self.silence > SHORTEST_SILENCE.max(usual * FAR_LONGER),
            None => self.silence > FIRST_SILENCE && starts.len() >= ENOUGH_CALLS,
        };
        self.is_hung = is_too_long && starts.len() * 2 >= slots;
    }

    pub fn is_failing(&self) -> bool {
        let failures = self.recent.iter().filter(|&&(_, answered)| !answered).count();
        let is_back = self.recent.iter().take(ENOUGH_CALLS).all(|&(_, answered)| answered);
        self.is_hung || (self.recent.len() >= ENOUGH_CALLS && failures * 2 > self.recent.len() && !is_back)
    }

    /// Returns how long an answered call usually takes, or `None` before the first.
    pub fn usual_call(&self) -> Option<Duration> {
        self.usual_call
    }

    /// Returns how long the open calls have gone without any answer.
    pub fn silence(&self) -> Duration {
        self.silence
    }
}

#[cfg(test)]
mod tests {
    use domain::ai::AiErrorCode::*;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const SECOND: Duration = Duration::from_secs(1);

    fn after(errors: impl IntoIterator<Item = Option<AiErrorCode>>, start: Instant) -> Health {
        let mut health = Health::default();
        errors.into_iter().for_each(|error| health.record(error, start, start + 2 * SECOND));
        health
    }

    #[test]
    fn it_fails_with_most_calls_and_is_back_after_a_few_answers_or_a_minute() {
        let (start, down) =
            (Instant::now(), [Some(AiTimeout), Some(AiUnavailable), Some(AiTimeout), None].repeat(4));
        assert!(!after([Some(AiTimeout); 3], start).is_failing());
        assert!(!after([None, Some(AiTimeout)].repeat(8), start).is_failing());
        assert!(!after(down.iter().copied().chain([None; 3]), start).is_failing());

        let mut health = after(down, start);
        assert!(health.is_failing());
        health.check_open_calls(Vec::new(), 8, start + 70 * SECOND);
        assert!(!health.is_failing());
    }

    #[test]
    fn silence_counts_only_when_it_is_long_and_in_most_slots() {
        let start = Instant::now();
        for (open_calls, seconds, failing) in [(8, 11, true), (8, 9, false), (3, 50, false)] {
            let (mut health, opened) = (after([None], start), start + 100 * SECOND);
            health.check_open_calls(vec![opened; open_calls], 8, opened + SECOND * seconds);
            assert_eq!(health.is_failing(), failing, "{open_calls} calls for {seconds} s");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn key_errors_change_nothing(errors in prop::collection::vec(prop::sample::select(vec![
            None, Some(AiTimeout), Some(AiUnavailable), Some(AiAuthFailed), Some(AiQuotaExceeded), Some(AiRateLimited),
        ]), 0..60)) {
            let others = errors.iter().copied().filter(|error| matches!(error, None | Some(AiTimeout | AiUnavailable)));
            let start = Instant::now();
            prop_assert_eq!(after(others, start).is_failing(), after(errors.clone(), start).is_failing());
        }
    }
}
