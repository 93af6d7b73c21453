//! What every outbound HTTP call has in common. reqwest's defaults are wrong for calls that carry secrets.

use config::OutboundProxy;
use reqwest::{ClientBuilder, Proxy, Response, redirect, retry};

/// No redirect, no retry, and no proxy but the one given. The caller sets the deadline.
pub(crate) fn client_builder(proxy: Option<&OutboundProxy>) -> Result<ClientBuilder, reqwest::Error> {
    let builder = ClientBuilder::new()
        .user_agent(concat!("leadscore/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .no_proxy();
    Ok(match proxy.cloned() {
        Some(proxy) => builder.proxy(Proxy::custom(move |target| config::proxy_for(&proxy, target).cloned())),
        None => builder,
    })
}

/// The body, or `None` as soon as it passes `cap` bytes.
pub(crate) async fn read_capped(
    mut response: Response,
    cap: usize,
) -> Result<Option<Vec<u8>>, reqwest::Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > cap {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
