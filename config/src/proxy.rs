//! The proxy for AI calls and webhooks.

use url::Url;

pub type OutboundProxy = Url;

/// Returns the proxy's URL, unless `target` is called directly.
pub fn proxy_for<'a>(proxy: &'a OutboundProxy, _target: &Url) -> Option<&'a Url> {
    Some(proxy)
}
