//! Following one request across services: the `X-Request-Id` header, and the span that puts it on log lines.

use actix_web::{
    Error,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    error::InternalError,
    http::header::{HeaderName, HeaderValue},
    middleware::Next,
};
use tracing::{Instrument, error_span};
use uuid::Uuid;

pub const MAX_X_REQUEST_ID_CHARS: usize = 128;
const X_REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Runs the request inside a span with its ids, and puts `X-Request-Id` on the reply.
pub async fn identify_request<B: MessageBody>(
    request: ServiceRequest,
    next: Next<B>,
) -> Result<ServiceResponse<B>, Error> {
    let header = |name| request.headers().get(name)?.to_str().ok();
    let id = header("x-request-id")
        .filter(|id| is_short_and_printable(id))
        .map_or_else(|| Uuid::new_v4().to_string(), str::to_owned);
    // At the error level, the span's ids stay on the lines that `RUST_LOG=warn` leaves.
    let span =
        error_span!("http", x_request_id = id.as_str(), trace_id = header("traceparent").and_then(trace_id));
    let id = HeaderValue::try_from(id)?;

    match async { next.call(request).await }.instrument(span.clone()).await {
        Ok(mut reply) => {
            reply.headers_mut().insert(X_REQUEST_ID, id);
            Ok(reply)
        }
        Err(error) => {
            let mut reply = span.in_scope(|| error.error_response());
            reply.headers_mut().insert(X_REQUEST_ID, id);
            Err(InternalError::from_response(error, reply).into())
        }
    }
}

fn is_short_and_printable(id: &str) -> bool {
    (1..=MAX_X_REQUEST_ID_CHARS).contains(&id.len()) && id.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Returns the trace id of a valid W3C `traceparent`. Versions after `00` may have further fields.
fn trace_id(traceparent: &str) -> Option<&str> {
    let mut fields = traceparent.split('-');
    let mut hex_field = |length: usize| {
        let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        fields.next().filter(|field| field.len() == length && field.bytes().all(is_hex))
    };
    let (version, trace_id, parent_id, _flags) =
        (hex_field(2)?, hex_field(32)?, hex_field(16)?, hex_field(2)?);
    let is_set = |id: &str| id.bytes().any(|byte| byte != b'0');
    let follows_version = version != "ff" && (version != "00" || fields.next().is_none());
    (follows_version && is_set(trace_id) && is_set(parent_id)).then_some(trace_id)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACE: &str = "5d1a4c639a520c8f6f3b9e117b0c2f0e";

    #[test]
    fn only_a_valid_traceparent_gives_a_trace_id() {
        for valid in
            [format!("00-{TRACE}-00000000000000a1-01"), format!("01-{TRACE}-00000000000000a1-00-more")]
        {
            assert_eq!(trace_id(&valid), Some(TRACE));
        }
        for invalid in [
            format!("00-{TRACE}-00000000000000a1"),
            format!("00-{TRACE}-00000000000000a1-01-more"),
            format!("ff-{TRACE}-00000000000000a1-01"),
            format!("00-{TRACE}-0000000000000000-01"),
            format!("00-{}-00000000000000a1-01", "0".repeat(32)),
            format!("00-{}-00000000000000a1-01", TRACE.to_uppercase()),
        ] {
            assert_eq!(trace_id(&invalid), None, "{invalid}");
        }
    }
}
