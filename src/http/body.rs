//! Reading a body within its limits of size, time and memory.

use std::time::Duration;

use actix_web::{
    HttpMessage, HttpRequest,
    http::header::ContentLength,
    web::{self, Payload},
};
use actors::Reservation;
use domain::request::MAX_BODY_BYTES;
use futures_util::StreamExt;
use tokio::time::timeout;

use super::problem::{ErrorCode, Refusal};

const BODY_TIMEOUT: Duration = Duration::from_secs(15);
/// Parsing a larger body takes long enough to hold up the worker's other connections.
const INLINE_BYTES: usize = 32 << 10;

pub async fn read(
    request: &HttpRequest,
    mut payload: Payload,
    room: &mut Reservation,
) -> Result<Vec<u8>, ErrorCode> {
    if request.get_header().is_some_and(|ContentLength(length)| length > MAX_BODY_BYTES) {
        return Err(ErrorCode::PayloadTooLarge);
    }
    let whole = async {
        let mut body = Vec::new();
        while let Some(chunk) = payload.next().await {
            let chunk = chunk.map_err(|_| ErrorCode::RequestTimeout)?;
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(ErrorCode::PayloadTooLarge);
            }
            if !room.grow(chunk.len()) {
                return Err(ErrorCode::Overloaded);
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    };
    timeout(BODY_TIMEOUT, whole).await.unwrap_or(Err(ErrorCode::RequestTimeout))
}

/// The room goes with the body, as a queued parse outlives a client that hangs up.
pub async fn parse<T: Send + 'static>(
    body: Vec<u8>,
    room: Reservation,
    parse: fn(&[u8]) -> Result<T, Refusal>,
) -> Result<(T, Reservation), Refusal> {
    let is_small = body.len() <= INLINE_BYTES;
    let parse = move || Ok((parse(&body)?, room));
    if is_small { parse() } else { web::block(parse).await.map_err(|_| ErrorCode::InternalError)? }
}
