//! Reads how long a provider asks us to wait, from its `Retry-After` header or from its error.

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

/// Returns the wait in the body of a Gemini error, which has no such header: `"retryDelay": "37s"`. It is looked for as
/// text, because a gateway passes that error on inside its own message.
pub(super) fn retry_delay(body: &str) -> Option<Duration> {
    let value = body.split_once("retryDelay")?.1.trim_start_matches(['"', '\'', '\\', ':', ' ']);
    Duration::try_from_secs_f64(value.split_once('s')?.0.parse().ok()?).ok()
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

    #[test]
    fn a_retry_delay_is_read_also_inside_a_gateways_message() {
        for (body, millis) in [
            (r#"{"retryDelay": "37s"}"#, Some(37_000)),
            (r#"{"message": "upstream: {\"retryDelay\":\"1.5s\"}"}"#, Some(1500)),
            (r#"{"retryDelay": "-1s"}"#, None),
            (r#"{"retryDelay": null, "status": 1}"#, None),
        ] {
            assert_eq!(retry_delay(body), millis.map(Duration::from_millis), "{body}");
        }
    }
}
