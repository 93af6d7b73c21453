//! How the dates that rules measure ages from lie around the as-of time.

use chrono::{DateTime, Utc};

use crate::words::{bare_words, has_phrase};

#[derive(Clone, Copy, Default)]
pub struct AgeRange {
    pub dates: u64,
    pub after_as_of: u64,
    pub latest: Option<DateTime<Utc>>,
}

impl AgeRange {
    pub(super) fn of(time: DateTime<Utc>, as_of: DateTime<Utc>) -> Self {
        Self { dates: 1, after_as_of: u64::from((time - as_of).num_days() > 0), latest: Some(time) }
    }

    pub(super) fn include(&mut self, other: Self) {
        self.dates += other.dates;
        self.after_as_of += other.after_as_of;
        self.latest = self.latest.max(other.latest);
    }
}

/// Dates of birth are long ago on any day, so they say nothing about when a file was exported.
pub fn is_birth_date(column: &str) -> bool {
    has_phrase(&bare_words(column), "birth, birthday, birthdate, dob, born, ngay sinh, sinh nhat")
}
