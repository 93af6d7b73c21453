//! Getting the V-Key out of actix-web's hands.
//!
//! Every header value is a slice of the connection's read buffer, and actix-web keeps used requests in a pool. Any one
//! value left there would keep the whole buffer alive, key included. So all of them are replaced by copies, and a
//! connection that carried a key is closed. The buffer is then freed, and the allocator wipes it.

use actix_web::{
    Error, HttpMessage, HttpRequest,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    error::InternalError,
    http::{ConnectionType, header::HeaderValue},
    middleware::Next,
};
use domain::ai::VKey;

const HEADER: &str = "x-tenant-vkey";

/// How many used request heads actix-http keeps on each thread.
const POOLED_HEADS: usize = 128;

pub async fn take_from_headers<B: MessageBody>(
    mut request: ServiceRequest,
    next: Next<B>,
) -> Result<ServiceResponse<B>, Error> {
    let headers = request.headers_mut();
    let vkey = headers.remove(HEADER).find_map(|value| VKey::from_header(value.as_bytes()));
    // The headers are copied even without a key, because the connection's next request may bring one into the same
    // buffer.
    *headers = headers
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), HeaderValue::from_bytes(value.as_bytes()).ok()?)))
        .collect();

    let Some(vkey) = vkey else { return next.call(request).await };
    request.extensions_mut().insert(vkey);
    match next.call(request).await {
        Ok(mut reply) => {
            drop(take(reply.request()));
            reply.response_mut().head_mut().set_connection_type(ConnectionType::Close);
            Ok(reply)
        }
        Err(error) => {
            let mut reply = error.error_response();
            reply.head_mut().set_connection_type(ConnectionType::Close);
            Err(InternalError::from_response(error, reply).into())
        }
    }
}

pub fn take(request: &HttpRequest) -> Option<VKey> {
    request.extensions_mut().remove()
}

/// A guard that clears the pooled request heads when its connection ends. A request that the parser rejects, or whose
/// client hangs up before its turn, goes into the pool with its headers and never meets the middleware.
pub struct PoolSweep;

impl Drop for PoolSweep {
    fn drop(&mut self) {
        // A head is cleared only when it is taken out, so take them all at once.
        drop(std::array::from_fn::<_, POOLED_HEADS, _>(|_| actix_http::Request::new()));
    }
}
