//! Reads a provider's `Retry-After` header.

use std::time::Duration;

use chrono::{DateTime, Utc};

/// Returns the wait that the header asks for, as seconds or as an HTTP date. Some servers send a fraction.
pub fn retry_after(header: &str, now: DateTime<Utc>) -> Option<Duration> {
    match header.trim().parse::<f64>() {
        Ok(seconds) => {
            (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        Err(_) => {
            let until = DateTime::parse_from_rfc2822(header.trim()).ok()?;
            Some((until.to_utc() - now).to_std().unwrap_or_default())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_and_dates_are_read_and_nothing_else() {
        let now = "2026-09-30T08:00:00Z".parse().unwrap();
        for (header, millis) in [
            ("7", Some(7000)),
            (" 0.25 ", Some(250)),
            ("Wed, 30 Sep 2026 08:00:30 GMT", Some(30_000)),
            ("Wed, 30 Sep 2026 07:00:00 GMT", Some(0)),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            assert_eq!(retry_after(header, now), millis.map(Duration::from_millis), "{header}");
        }
        assert_eq!(retry_after("1e99", now), Some(Duration::MAX));
    }
}
