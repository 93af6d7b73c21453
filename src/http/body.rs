//! Reading and parsing a body within its limits of size, time and memory.

use std::time::Duration;

use actix_web::{
    HttpMessage, HttpRequest,
    http::header::{CONTENT_ENCODING, ContentLength},
    web::{self, Payload},
};
use actors::{Caller, MemoryPermit, Node};
use domain::request::MAX_BODY_BYTES;
use futures_util::StreamExt;
use serde::de::IgnoredAny;
use tokio::time::timeout;

use super::problem::{ErrorCode, Refusal};

const BODY_TIMEOUT: Duration = Duration::from_secs(15);
/// Parsing a larger body takes long enough to hold up the worker's other connections.
const INLINE_BYTES: usize = 32 << 10;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// Reads the whole body and gives it to `parse`. Also returns the permit for its memory.
pub async fn parse<T: Send + 'static>(
    node: &Node,
    caller: &Caller,
    request: &HttpRequest,
    payload: Payload,
    parse: impl FnOnce(&[u8]) -> Result<T, Refusal> + Send + 'static,
) -> Result<(T, MemoryPermit), Refusal> {
    let parsed = async {
        let mut memory = node.memory_permit(caller)?;
        let body = read(request, payload, &mut memory).await?;
        let is_small = body.len() <= INLINE_BYTES;
        let claims_encoding =
            request.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity");
        // The permit moves in with the body, because a queued parse outlives a client that hangs up.
        let parse = move || match parse(&body) {
            Err(_) if is_compressed(&body, claims_encoding) => Err(ErrorCode::UnsupportedMediaType.into()),
            parsed => Ok((parsed?, memory)),
        };
        if is_small { parse() } else { web::block(parse).await.map_err(|_| ErrorCode::InternalError)? }
    };
    parsed.await.map_err(|refusal: Refusal| refusal.of_app(caller.app_id))
}

async fn read(
    request: &HttpRequest,
    mut payload: Payload,
    memory: &mut MemoryPermit,
) -> Result<Vec<u8>, Refusal> {
    if request.get_header().is_some_and(|ContentLength(length)| length > MAX_BODY_BYTES) {
        return Err(ErrorCode::PayloadTooLarge.into());
    }
    let whole = async {
        let mut body = Vec::new();
        while let Some(chunk) = payload.next().await {
            let chunk = chunk.map_err(|_| ErrorCode::RequestTimeout)?;
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(ErrorCode::PayloadTooLarge.into());
            }
            memory.grow(chunk.len())?;
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    };
    timeout(BODY_TIMEOUT, whole).await.map_err(|_| ErrorCode::RequestTimeout)?
}

/// Plain JSON under a stray `Content-Encoding` is not compressed.
fn is_compressed(body: &[u8], claims_encoding: bool) -> bool {
    (claims_encoding || body.starts_with(GZIP_MAGIC)) && serde_json::from_slice::<IgnoredAny>(body).is_err()
}
