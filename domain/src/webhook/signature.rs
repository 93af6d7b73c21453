//! The headers and signatures of both protocols, for senders and receivers alike.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

pub mod notification {
    pub const TIMESTAMP: &str = "X-Webhook-Timestamp";
    pub const SIGNATURE: &str = "X-Webhook-Signature";

    pub fn sign(secret: &str, timestamp: &str, body: &[u8]) -> String {
        format!("sha256={}", super::hex_mac(secret, &[timestamp], body))
    }
}

pub mod terminal_event {
    pub const ID: &str = "X-DotB-Webhook-Id";
    pub const KEY_ID: &str = "X-DotB-Webhook-Key-Id";
    pub const TIMESTAMP: &str = "X-DotB-Webhook-Timestamp";
    pub const SIGNATURE: &str = "X-DotB-Webhook-Signature";

    pub fn sign(secret: &str, event_id: &str, timestamp: &str, body: &[u8]) -> String {
        format!("v1={}", super::hex_mac(secret, &[event_id, timestamp], body))
    }
}

/// Returns the HMAC-SHA256 of `headers` and `body`, joined by dots.
fn hex_mac(secret: &str, headers: &[&str], body: &[u8]) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
    for header in headers {
        mac.update(header.as_bytes());
        mac.update(b".");
    }
    mac.update(body);
    hex::encode(mac.finalize().into_bytes())
}
