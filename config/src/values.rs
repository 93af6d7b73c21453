//! Parsers for the settings that are one value. An error says what was expected.

use std::{
    net::{SocketAddr, ToSocketAddrs},
    str::FromStr,
    time::Duration,
};

use bytesize::ByteSize;
use domain::{
    values::endpoint::{Endpoint, Environment},
    webhook::RetrySchedule,
};
use secrecy::SecretString;
use url::Url;

use crate::proxy::Bypass;

const MAX_COUNT: usize = 10_000_000;
/// This limit keeps every sum of a time and a duration far from overflow.
const MAX_DURATION: Duration = Duration::from_hours(100 * 366 * 24);

pub fn choice<T: FromStr>(text: &str, choices: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("expected {choices}"))
}

pub fn count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=MAX_COUNT).contains(count));
    count.ok_or_else(|| format!("expected a whole number from 1 to {MAX_COUNT}"))
}

pub fn size(text: &str) -> Result<usize, String> {
    let bytes = text.parse().ok().and_then(|ByteSize(bytes)| usize::try_from(bytes).ok());
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| "expected a size above zero, such as 256MiB".into())
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(text).ok().filter(|duration| *duration <= MAX_DURATION);
    duration
        .ok_or_else(|| "expected a duration with its unit, such as 100ms, 30s or 90d, up to 100 years".into())
}

pub fn retention(text: &str) -> Result<Duration, String> {
    let retention = duration(text)?;
    if retention.is_zero() {
        Err("expected more than zero, which would delete every run".into())
    } else {
        Ok(retention)
    }
}

/// Splits a TOML or JSON array, or text with commas.
fn list(text: &str) -> Vec<&str> {
    serde_json::from_str(text).unwrap_or_else(|_| text.split(',').map(str::trim).collect())
}

pub fn retry_schedule(text: &str) -> Result<RetrySchedule, String> {
    let delays = list(text).into_iter().map(duration).collect::<Result<_, _>>()?;
    RetrySchedule::new(delays).map_err(|error| error.to_string())
}

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let address = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    address.ok_or_else(|| "expected an address and a port, such as 127.0.0.1:8080".into())
}

pub fn address_or_off(text: &str) -> Result<Option<SocketAddr>, String> {
    if text.eq_ignore_ascii_case("off") { Ok(None) } else { address(text).map(Some) }
}

pub fn base_url(text: &str, environment: Environment) -> Result<Endpoint, String> {
    Endpoint::parse_base(text, environment).map_err(|error| error.to_string())
}

pub fn proxy(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "expected an http or https URL, such as http://proxy.example.com:3128".into())
}

pub fn bypass_list(text: &str) -> Result<Vec<Bypass>, String> {
    list(text).into_iter().filter(|entry| !entry.is_empty()).map(str::parse).collect()
}

pub fn database_url(text: &str) -> Result<SecretString, String> {
    match text.split_once(':') {
        Some(("sqlite", rest)) if rest.contains(":memory:") || rest.contains("mode=memory") => {
            Err("expected a SQLite file: a database in memory would lose accepted runs".into())
        }
        Some(("sqlite" | "postgres" | "postgresql", _)) => Ok(text.into()),
        _ => Err("expected sqlite://PATH or postgres://USER:PASSWORD@HOST/DATABASE".into()),
    }
}
