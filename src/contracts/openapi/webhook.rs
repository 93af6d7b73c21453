//! The `notification` webhook, as an OpenAPI operation that the caller serves.

use domain::{
    verify::{MAX_BODY_BYTES as MAX_EVENT_BYTES, TOLERANCE},
    webhook::{ATTEMPTS, signature::notification},
};
use serde_json::{Value, json};

use crate::contracts::pack::component;

pub fn notification() -> Value {
    json!({
        "operationId": "notifyRunEnded",
        "summary": "A run has ended",
        "tags": ["webhooks"],
        "description": format!(
            "Sent at least once, in at most {MAX_EVENT_BYTES} bytes. Verify the raw bytes before parsing them. \
             An app mapped to `terminal-event` gets the event of the lead-scoring-webhook pack instead."
        ),
        "security": [],
        "parameters": [
            {
                "name": notification::TIMESTAMP, "in": "header", "required": true,
                "description": format!("The time of this attempt. Allow {} s either way.", TOLERANCE.as_secs()),
                "schema": {"type": "string", "format": "date-time"},
            },
            {
                "name": notification::SIGNATURE, "in": "header", "required": true,
                "description": "The HMAC-SHA256 of `<timestamp>.<raw body>`.",
                "schema": {"type": "string", "pattern": "^sha256=[0-9a-f]{64}$"},
            },
        ],
        "requestBody": {"required": true, "content": {"application/json": {"schema": component("Notification")}}},
        "responses": {
            "2XX": {"description": "Delivered."},
            "default": {"description": format!("Tried again, up to {ATTEMPTS} attempts in all.")},
        },
    })
}
