//! A stand-in for an app's webhook receiver.

use std::ops::Deref;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{Answer, Call, MockServer};
use crate::eventually;

/// The secret in [`MockReceiver::mapping`].
pub const SIGNING_SECRET: &str = "kit-signing-secret-5f1c0b7e9a2d4c68b3e1";

/// Acknowledges either protocol, until scripted otherwise.
pub struct MockReceiver(MockServer);

impl MockReceiver {
    pub fn start() -> Self {
        Self(MockServer::start(Self::acknowledge))
    }

    pub fn url(&self) -> String {
        format!("{}/api/v1/internal/lead-scoring/notifications", self.origin())
    }

    /// This receiver's entry in `APP_WEBHOOKS`.
    pub fn mapping(&self) -> Value {
        json!({"url": self.url(), "signing_secret": SIGNING_SECRET})
    }

    /// The default answer.
    pub fn acknowledge(call: &Call) -> Answer {
        match call.header("X-DotB-Webhook-Id") {
            Some(_) => Answer::json(200, json!({"outcome": "accepted"})),
            None => Answer::status(202),
        }
    }

    /// Every attempt so far to deliver the event of a run.
    pub fn deliveries_for(&self, run_id: &str) -> Vec<Call> {
        self.calls_where(|call| crate::contains(&call.body, run_id))
    }

    /// Waits for the first of them.
    pub async fn delivery_for(&self, run_id: &str) -> Call {
        eventually("the run's webhook arrives", async || self.deliveries_for(run_id).into_iter().next()).await
    }
}

impl Deref for MockReceiver {
    type Target = MockServer;

    fn deref(&self) -> &MockServer {
        &self.0
    }
}

impl Call {
    /// Returns true if the raw body has a valid signature of either protocol.
    pub fn is_signed_with(&self, secret: &str) -> bool {
        let header = |name| self.header(name).unwrap_or_default();
        let sign = |prefix: String| {
            let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
            hex::encode(mac.chain_update(prefix).chain_update(&self.body).finalize().into_bytes())
        };
        match self.header("X-DotB-Webhook-Id") {
            Some(id) => {
                let signature = sign(format!("{id}.{}.", header("X-DotB-Webhook-Timestamp")));
                header("X-DotB-Webhook-Signature") == format!("v1={signature}")
            }
            None => {
                let signature = sign(format!("{}.", header("X-Webhook-Timestamp")));
                header("X-Webhook-Signature") == format!("sha256={signature}")
            }
        }
    }
}
