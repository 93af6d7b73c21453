//! The database's clock, read without a round trip.
//!
//! It is the last reading taken from the database plus a stopwatch, so this machine's own time of day plays no part.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use domain::values::time::Timestamp;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Clock(Mutex<State>);

#[derive(Default)]
struct State {
    reading: Option<(DateTime<Utc>, Instant)>,
    last_stamp: DateTime<Utc>,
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

    pub fn now(&self) -> Timestamp {
        self.0.lock().estimate().into()
    }

    /// No two are the same and none goes back. So after the database's clock has stepped back, they run ahead of it.
    pub fn stamp(&self) -> Timestamp {
        let mut state = self.0.lock();
        let stamp = Timestamp::from(state.estimate().max(state.last_stamp + Duration::from_micros(1)));
        state.last_stamp = stamp.utc();
        stamp
    }
}

impl State {
    fn estimate(&self) -> DateTime<Utc> {
        self.reading.map_or_else(Utc::now, |(time, at)| time + at.elapsed())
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
        let times: Vec<_> = (0..1000).map(|_| clock.stamp()).collect();
        assert!(times.is_sorted_by(|a, b| a < b));
        assert_eq!(times[999].utc().year(), 2001);
    }

    #[test]
    fn when_the_database_steps_back_the_time_follows_and_stamps_do_not() {
        let clock = Clock::default();
        clock.set("2002-06-01T00:00:00Z".parse().unwrap());
        let before = clock.stamp();

        clock.0.lock().reading = None;
        clock.set("2001-06-01T00:00:00Z".parse().unwrap());

        assert_eq!(clock.now().utc().year(), 2001);
        assert!(clock.stamp() > before);
    }
}
