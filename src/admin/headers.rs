//! What every answer under `/admin` carries, errors included.

use actix_web::{
    Error,
    body::MessageBody,
    dev::{ResponseHead, ServiceRequest, ServiceResponse},
    error::InternalError,
    http::{
        ConnectionType, Method,
        header::{self, HeaderName, HeaderValue},
    },
    middleware::Next,
};

const HEADERS: [(HeaderName, &str); 6] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CROSS_ORIGIN_OPENER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub async fn protect<B: MessageBody>(
    request: ServiceRequest,
    next: Next<B>,
) -> Result<ServiceResponse<B>, Error> {
    let may_hold_a_secret = request.method() != Method::GET;
    let amend = |head: &mut ResponseHead| {
        for (name, value) in HEADERS {
            head.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        // A form's V-Key or password lies in the connection's read buffer, which is wiped when it is freed.
        if may_hold_a_secret {
            head.set_connection_type(ConnectionType::Close);
        }
    };
    match next.call(request).await {
        Ok(mut reply) => {
            amend(reply.response_mut().head_mut());
            Ok(reply)
        }
        Err(error) => {
            let mut reply = error.error_response();
            amend(reply.head_mut());
            Err(InternalError::from_response(error, reply).into())
        }
    }
}
