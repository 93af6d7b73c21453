//! Reading and parsing a body within its limits of size, time and memory.

use std::time::Duration;

use actix_web::{
    HttpMessage, HttpRequest,
    http::header::{CONTENT_ENCODING, ContentLength},
    web::Payload,
};
use actors::{MemoryPermit, Party};
use domain::request::MAX_BODY_BYTES;
use futures_util::StreamExt;
use serde::de::IgnoredAny;
use tokio::time::timeout;

use super::{
    call::Call,
    problem::{ErrorCode, Refusal},
};

const BODY_TIMEOUT: Duration = Duration::from_secs(15);
/// Parsing a larger body takes long enough to hold up the worker's other connections.
const INLINE_BYTES: usize = 32 << 10;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// A whole body, with the permit for its memory. The two stay together, because a job outlives a client that hangs up.
pub struct Body {
    bytes: Vec<u8>,
    claims_encoding: bool,
    memory: MemoryPermit,
}

impl Body {
    pub async fn read(call: &Call<'_>, request: &HttpRequest, payload: Payload) -> Result<Self, Refusal> {
        let mut memory = call.memory()?;
        let bytes = read(request, payload, &mut memory).await.map_err(|it| it.of_app(call.caller.app_id))?;
        let claims_encoding =
            request.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity");
        Ok(Self { bytes, claims_encoding, memory })
    }

    /// Gives the body to `parse`, whose time must depend only on the body's size. A large body waits for a turn among the
    /// app's bodies of this `kind`. Also returns the permit for its memory.
    pub async fn parse<T: Send + 'static>(
        self,
        call: &mut Call<'_>,
        kind: &'static str,
        parse: impl FnOnce(&[u8]) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<(T, MemoryPermit), Refusal> {
        if self.bytes.len() > INLINE_BYTES {
            return self.compute(call, kind, parse).await;
        }
        self.give_to(parse).map_err(|refusal| refusal.of_app(call.caller.app_id))
    }

    /// Works like [`Self::parse`], for work that can be heavy whatever the body's size.
    pub async fn compute<T: Send + 'static>(
        self,
        call: &mut Call<'_>,
        kind: &'static str,
        work: impl FnOnce(&[u8]) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<(T, MemoryPermit), Refusal> {
        let app = call.caller.app_id;
        let party = Party::unnamed(app, kind, self.bytes.len());
        call.compute(party, move || self.give_to(work)).await.map_err(|refusal| refusal.of_app(app))
    }

    fn give_to<T>(
        self,
        work: impl FnOnce(&[u8]) -> Result<T, Refusal>,
    ) -> Result<(T, MemoryPermit), Refusal> {
        match work(&self.bytes) {
            Err(_) if self.is_compressed() => Err(ErrorCode::UnsupportedMediaType.into()),
            result => Ok((result?, self.memory)),
        }
    }

    /// Plain JSON under a stray `Content-Encoding` is not compressed.
    fn is_compressed(&self) -> bool {
        (self.claims_encoding || self.bytes.starts_with(GZIP_MAGIC))
            && serde_json::from_slice::<IgnoredAny>(&self.bytes).is_err()
    }
}

async fn read(
    request: &HttpRequest,
    mut payload: Payload,
    memory: &mut MemoryPermit,
) -> Result<Vec<u8>, Refusal> {
    let declared = request.get_header().map_or(0, |ContentLength(length)| length);
    let whole = async {
        let mut body = Vec::new();
        reserve(&mut body, declared, memory)?;
        while let Some(chunk) = payload.next().await {
            let chunk = chunk.map_err(|_| ErrorCode::RequestTimeout)?;
            let length = body.len() + chunk.len();
            reserve(&mut body, length, memory)?;
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    };
    timeout(BODY_TIMEOUT, whole).await.map_err(|_| ErrorCode::RequestTimeout)?
}

/// Makes room for `length` bytes in all, and counts all that this allocates. A body with a `Content-Length` is allocated
/// once, and is refused before any of it has been read.
fn reserve(body: &mut Vec<u8>, length: usize, memory: &mut MemoryPermit) -> Result<(), Refusal> {
    if length > MAX_BODY_BYTES {
        return Err(ErrorCode::PayloadTooLarge.into());
    }
    if length > body.capacity() {
        let capacity = length.max(2 * body.capacity()).min(MAX_BODY_BYTES);
        memory.grow(capacity - body.capacity())?;
        body.reserve_exact(capacity - body.len());
    }
    Ok(())
}
