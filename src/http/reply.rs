//! Replies that can be large.

use std::{
    convert::Infallible,
    pin::Pin,
    task::{Context, Poll},
};

use actix_web::{
    HttpResponse,
    body::{BodySize, MessageBody},
    http::header::ContentType,
};
use actors::{MemoryPermit, Overload};
use bytes::Bytes;
use serde::Serialize;

use super::problem::{ErrorCode, Refusal};

/// actix-web copies each chunk into the connection's buffer, which keeps its largest size while the connection lives.
const CHUNK_BYTES: usize = 16 << 10;

/// An encoded reply. Make it in the same turn as its content, since encoding takes about as long.
pub struct Reply {
    content_type: ContentType,
    bytes: Vec<u8>,
}

impl Reply {
    pub fn json(value: &impl Serialize) -> Result<Self, Refusal> {
        let bytes = serde_json::to_vec(value).map_err(|_| ErrorCode::InternalError)?;
        Ok(Self { content_type: ContentType::json(), bytes })
    }

    pub fn html(page: String) -> Self {
        Self { content_type: ContentType::html(), bytes: page.into() }
    }

    pub(super) fn send(self, mut memory: MemoryPermit) -> Result<HttpResponse, Overload> {
        memory.grow(self.bytes.capacity())?;
        let body = CountedBody { unsent: self.bytes.into(), _memory: memory };
        Ok(HttpResponse::Ok().insert_header(self.content_type).body(body))
    }
}

struct CountedBody {
    unsent: Bytes,
    _memory: MemoryPermit,
}

impl MessageBody for CountedBody {
    type Error = Infallible;

    fn size(&self) -> BodySize {
        BodySize::Sized(self.unsent.len() as u64)
    }

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Bytes, Infallible>>> {
        let length = self.unsent.len().min(CHUNK_BYTES);
        Poll::Ready((length > 0).then(|| Ok(self.unsent.split_to(length))))
    }
}
