//! Whether anything listens at an outbound URL. It opens a TCP connection and sends nothing.

use std::time::Duration;

use config::Settings;
use tokio::{net::TcpStream, time::timeout};
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(3);

/// Returns why `url` cannot be reached. If calls to it go through a proxy, only the proxy is tried.
pub async fn fault(url: &Url, settings: &Settings) -> Option<String> {
    let proxy = settings.outbound_proxy.as_ref().and_then(|proxy| config::proxy_for(proxy, url));
    connect(proxy.unwrap_or(url)).await.err()
}

async fn connect(url: &Url) -> Result<(), String> {
    let address =
        format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(0));
    match timeout(TIMEOUT, TcpStream::connect(&address)).await {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) => Err(format!("cannot connect to {address}: {error}")),
        Err(_) => Err(format!("cannot connect to {address} within {} s", TIMEOUT.as_secs())),
    }
}
