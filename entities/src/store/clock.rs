//! The database's clock, read without a round trip.
//!
//! It is the last reading taken from the database plus a stopwatch, so this machine's own time of day plays no part.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use domain::time::Timestamp;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Clock(Mutex<State>);

#[derive(Default)]
struct State {
    reading: Option<(DateTime<Utc>, Instant)>,
    last_given: DateTime<Utc>,
}

/// A reading arrives late by however long its reply was held up. So one that is behind the stopwatch is ignored,
/// unless no better one has come for this long.
const TRUST_STOPWATCH: Duration = Duration::from_secs(30);

impl Clock {
    pub fn set(&self, time: DateTime<Utc>) {
        let mut state = self.0.lock();
        let is_better = |(then, at): (DateTime<Utc>, Instant)| {
            time > then + at.elapsed() || at.elapsed() > TRUST_STOPWATCH
        };
        if state.reading.is_none_or(is_better) {
            state.reading = Some((time, Instant::now()));
        }
    }

    /// Receivers order runs by their time, so no two are the same and none goes back.
    pub fn now(&self) -> Timestamp {
        let mut state = self.0.lock();
        let estimate = state.reading.map_or_else(Utc::now, |(time, at)| time + at.elapsed());
        let now = Timestamp::from(estimate.max(state.last_given + Duration::from_micros(1)));
        state.last_given = now.utc();
        now
    }
}

#[cfg(test)]
mod tests {
    use chrono::Datelike;

    use super::*;

    #[test]
    fn it_follows_the_database_and_strictly_increases() {
        let clock = Clock::default();
        clock.set("2001-06-01T00:00:00Z".parse().unwrap());
        let times: Vec<_> = (0..1000).map(|_| clock.now()).collect();
        assert!(times.is_sorted_by(|a, b| a < b));
        assert_eq!(times[999].utc().year(), 2001);
    }
}
