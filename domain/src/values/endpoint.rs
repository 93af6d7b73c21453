//! The URLs that leadscore may call.

use std::fmt;

use strum::{Display, EnumString};
use url::{Host, Url};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Environment {
    Production,
    Development,
}

/// HTTPS, or HTTP to loopback in development, with no credentials, query or fragment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint(Url);

/// Why a URL is refused. No message repeats the URL, which may hold a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidEndpoint {
    #[error("expected a whole URL, such as https://example.com/path")]
    Malformed,
    #[error(
        "expected an https URL (http is allowed only to loopback, with AI_PLATFORM_ENVIRONMENT=development)"
    )]
    Insecure,
    #[error("expected a URL without credentials, query or fragment")]
    Decorated,
}

impl Endpoint {
    pub fn parse(text: &str, environment: Environment) -> Result<Self, InvalidEndpoint> {
        let url = Url::parse(text).map_err(|_| InvalidEndpoint::Malformed)?;
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        if has_credentials || url.query().is_some() || url.fragment().is_some() {
            return Err(InvalidEndpoint::Decorated);
        }
        let endpoint = Self(url);
        if endpoint.is_allowed_in(environment) { Ok(endpoint) } else { Err(InvalidEndpoint::Insecure) }
    }

    /// Works like [`parse`](Self::parse), for a URL that paths are added to: a final slash does not count.
    pub fn parse_base(text: &str, environment: Environment) -> Result<Self, InvalidEndpoint> {
        Self::parse(text.trim().trim_end_matches('/'), environment)
    }

    pub fn is_allowed_in(&self, environment: Environment) -> bool {
        match self.0.scheme() {
            "https" => true,
            "http" => environment == Environment::Development && self.is_loopback(),
            _ => false,
        }
    }

    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    pub fn url(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::{Environment::*, InvalidEndpoint::*, *};

    #[test]
    fn plain_http_is_for_loopback_in_development_only() {
        for url in ["http://127.0.0.1:1/a", "http://localhost/a", "http://[::1]/a"] {
            assert!(Endpoint::parse(url, Development).is_ok(), "{url}");
            assert_eq!(Endpoint::parse(url, Production), Err(Insecure), "{url}");
        }
        for url in ["http://example.com", "http://localhost.example.com", "ftp://localhost"] {
            assert_eq!(Endpoint::parse(url, Development), Err(Insecure), "{url}");
        }
    }

    #[test]
    fn credentials_queries_and_fragments_are_refused() {
        for url in [
            "https://u@example.com",
            "https://:p@example.com",
            "https://example.com?",
            "https://example.com#a",
        ] {
            assert_eq!(Endpoint::parse(url, Production), Err(Decorated), "{url}");
        }
    }

    #[test]
    fn a_final_slash_does_not_change_a_base() {
        let base = |text| Endpoint::parse_base(text, Production).unwrap();
        assert_eq!(base("https://Example.com/v1/"), base("https://example.com/v1"));
        assert_ne!(base("https://example.com/v1"), base("https://example.com/v2"));
    }
}
