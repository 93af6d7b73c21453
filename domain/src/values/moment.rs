//! A date or an instant, and its age.

use std::{cmp::Ordering, fmt};

use chrono::{
    DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta, TimeZone, Utc,
};
use chrono_tz::Tz;

use crate::values::decimal::Decimal;

/// How far a caller's clocks may run ahead of `captured_at`.
pub const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::minutes(5);

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    Day(NaiveDate),
    Instant(DateTime<Utc>),
}

impl Moment {
    /// Reads a date or time with no option set, so it is in UTC unless it has an offset.
    pub fn parse(text: &str) -> Option<Self> {
        super::notation::Notation::default().moment(text).ok()
    }

    /// Returns the instant at which the clocks of `zone` show `time`. If they show it twice, this is the first. If they
    /// skip it, it is read as if they had not yet changed.
    pub(super) fn at_local_time(time: NaiveDateTime, zone: impl TimeZone) -> Option<Self> {
        let instant = |time| Some(zone.from_local_datetime(&time).earliest()?.to_utc());
        let day = TimeDelta::days(1);
        let instant = instant(time).or_else(|| Some(instant(time - day)? + day))?;
        from_unix_nanos(unix_nanos(instant)).map(Self::Instant)
    }

    pub fn is_day(self) -> bool {
        matches!(self, Self::Day(_))
    }

    /// Compares instants exactly. If either side is a bare date, it compares calendar days in `zone`.
    pub fn cmp_in(self, other: Self, zone: Tz) -> Ordering {
        match (self, other) {
            (Self::Instant(this), Self::Instant(other)) => this.cmp(&other),
            _ => self.day_in(zone).cmp(&other.day_in(zone)),
        }
    }

    /// Returns the age, which is negative for the future. A bare date's age is counted in calendar days.
    pub fn age_at(self, now: DateTime<Utc>, zone: Tz) -> Age {
        let age = match self {
            Self::Day(day) => Self::Instant(now).day_in(zone) - day,
            Self::Instant(time) if time > now && time - now <= MAX_CLOCK_SKEW => TimeDelta::zero(),
            Self::Instant(time) => now - time,
        };
        Age(i128::from(age.num_seconds()) * NANOS_PER_SECOND + i128::from(age.subsec_nanos()))
    }

    /// Returns the first whole second at which it is at least `age` old, or `None` if no calendar goes that far.
    pub fn reaches(self, age: Age, zone: Tz) -> Option<DateTime<Utc>> {
        let rounded_up =
            |nanos: i128, unit: i128| i64::try_from(-nanos.saturating_neg().div_euclid(unit)).ok();
        match self {
            Self::Day(day) => {
                let day = day.checked_add_signed(TimeDelta::try_days(rounded_up(age.0, NANOS_PER_DAY)?)?)?;
                let eve = Self::Day(day.pred_opt().filter(|eve| eve.year().abs() <= 9999)?);
                Some(eve.end_in(zone) + TimeDelta::seconds(1))
            }
            Self::Instant(time) => DateTime::from_timestamp(
                rounded_up(unix_nanos(time).checked_add(age.0)?, NANOS_PER_SECOND)?,
                0,
            ),
        }
    }

    /// Returns the instant itself, or the last second of the day in `zone`.
    pub fn end_in(self, zone: Tz) -> DateTime<Utc> {
        match self {
            Self::Instant(time) => time,
            Self::Day(day) => {
                // A change of the clocks can skip a day's last hour.
                let last_second = |hour| day.and_hms_opt(hour, 59, 59)?.and_local_timezone(zone).latest();
                let end = (0..24).rev().find_map(last_second).map(|end| end.to_utc());
                end.unwrap_or_else(|| day.and_time(NaiveTime::MIN).and_utc())
            }
        }
    }

    fn day_in(self, zone: Tz) -> NaiveDate {
        match self {
            Self::Day(day) => day,
            Self::Instant(time) => time.with_timezone(&zone).date_naive(),
        }
    }
}

/// One spelling for each moment, and the shortest in RFC 3339. Fingerprints depend on it.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => day.fmt(f),
            Self::Instant(time) => {
                let in_full = time.to_rfc3339_opts(SecondsFormat::Nanos, true);
                write!(f, "{}Z", in_full.trim_end_matches(['Z', '0']).trim_end_matches('.'))
            }
        }
    }
}

/// A length of time in nanoseconds, wide enough for any two dates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age(i128);

impl Age {
    pub const ZERO: Self = Self(0);
    pub const ONE_DAY: Self = Self(NANOS_PER_DAY);

    /// `days` must not be negative.
    pub fn from_days(days: &Decimal) -> Self {
        let scaled = days.to_units(15).and_then(|units| units.checked_mul(NANOS_PER_DAY));
        Self(scaled.map_or(i128::MAX, |scaled| scaled / 10_i128.pow(15)))
    }

    pub fn negated(self) -> Self {
        Self(-self.0)
    }

    /// Returns the shortest age that is more than this one.
    pub fn just_over(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor) as i128)
    }

    pub fn ratio(self, unit: Self) -> f64 {
        self.0 as f64 / unit.0.max(1) as f64
    }
}

/// Reads RFC 3339, and also an offset without its colon, as `strftime` writes it: `+0700`.
pub fn parse_rfc3339(text: &str) -> Option<DateTime<Utc>> {
    let time = DateTime::parse_from_rfc3339(text).ok().or_else(|| {
        let (time, offset) = text.split_at_checked(text.len().checked_sub(5)?)?;
        let (hours, minutes) = offset.split_at_checked(3).filter(|_| offset.starts_with(['+', '-']))?;
        DateTime::parse_from_rfc3339(&[time.trim_end(), hours, ":", minutes].concat()).ok()
    })?;
    // Going through the Unix count turns a leap second into the second that follows it.
    from_unix_nanos(unix_nanos(time.to_utc()))
}

pub fn from_unix_seconds(seconds: &Decimal) -> Option<DateTime<Utc>> {
    from_unix_nanos(seconds.to_units(9)?)
}

pub fn to_unix_seconds(time: DateTime<Utc>) -> Decimal {
    Decimal::from_units(unix_nanos(time), 9)
}

fn unix_nanos(time: DateTime<Utc>) -> i128 {
    i128::from(time.timestamp()) * NANOS_PER_SECOND + i128::from(time.timestamp_subsec_nanos())
}

/// Accepts only the years that RFC 3339 can write, which also rules out Unix milliseconds.
fn from_unix_nanos(nanos: i128) -> Option<DateTime<Utc>> {
    let seconds = nanos.div_euclid(NANOS_PER_SECOND).try_into().ok()?;
    let time = DateTime::from_timestamp(seconds, nanos.rem_euclid(NANOS_PER_SECOND) as u32)?;
    (0..=9999).contains(&time.year()).then_some(time)
}
