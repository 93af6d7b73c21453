//! The proxy for AI calls and webhooks, and the hosts that are called without it.

use std::{net::IpAddr, str::FromStr};

use ipnet::IpNet;
use url::{Host, Url};

/// It has no `Debug`, because the URL may hold a password.
#[derive(Clone)]
pub struct OutboundProxy {
    pub(crate) url: Url,
    pub(crate) bypass: Vec<Bypass>,
}

#[derive(Clone)]
pub(crate) enum Bypass {
    /// A host name and its subdomains.
    Domain(String),
    Network(IpNet),
}

/// Returns the proxy's URL, unless `target` is called directly.
pub fn proxy_for<'a>(proxy: &'a OutboundProxy, target: &Url) -> Option<&'a Url> {
    let is_bypassed =
        target.host().is_some_and(|host| proxy.bypass.iter().any(|bypass| bypass.covers(&host)));
    (!is_bypassed).then_some(&proxy.url)
}

impl Bypass {
    fn covers(&self, host: &Host<&str>) -> bool {
        match (self, host) {
            (Self::Domain(domain), Host::Domain(name)) => {
                name.strip_suffix(domain.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            (Self::Network(network), &Host::Ipv4(address)) => network.contains(&IpAddr::from(address)),
            (Self::Network(network), &Host::Ipv6(address)) => network.contains(&IpAddr::from(address)),
            _ => false,
        }
    }
}

impl FromStr for Bypass {
    type Err = String;

    /// Refuses an entry that could never match, such as a URL or a host with a port.
    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(network) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Network(network));
        }
        match Host::parse(text.trim_start_matches("*.").trim_start_matches('.')) {
            Ok(Host::Domain(domain)) if !domain.contains('*') => Ok(Self::Domain(domain)),
            _ => Err("expected host names, addresses or networks without ports, such as crm.example.com,10.0.0.0/8".into()),
        }
    }
}
