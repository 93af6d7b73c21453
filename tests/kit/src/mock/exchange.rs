//! What a mock is asked, and what it answers.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    net::SocketAddr,
    time::{Duration, Instant},
};

use actix_web::{HttpRequest, HttpResponse, http::StatusCode, web::Bytes};
use futures_util::stream;
use serde_json::Value;
use tokio::time::sleep;

/// A request, as it arrived.
#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    /// The request line's target: a path, or a whole URL where the mock serves as an HTTP proxy.
    pub path: String,
    /// The headers, by their lower-case names.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    pub at: Instant,
    /// The client's address, which tells its connections apart.
    pub peer: Option<SocketAddr>,
}

impl Call {
    pub(super) fn new(request: &HttpRequest, body: &[u8]) -> Self {
        let headers = request.headers().iter();
        Self {
            method: request.method().to_string(),
            path: request.uri().to_string(),
            headers: headers
                .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()))
                .collect(),
            body: body.to_vec(),
            at: Instant::now(),
            peer: request.peer_addr(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(&name.to_lowercase()).map(String::as_str)
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).expect("a UTF-8 body")
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("a JSON body")
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: Body,
    delay: Duration,
}

#[derive(Clone, Debug)]
enum Body {
    Whole(Bytes),
    Endless { chunk: Bytes, pause: Duration },
}

impl Answer {
    pub fn status(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Body::Whole(Bytes::new()), delay: Duration::ZERO }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::status(status).header("Content-Type", "application/json").body(body.to_string())
    }

    /// Returns an answer that never comes.
    pub fn hang() -> Self {
        Self::status(504).after(Duration::MAX)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Body::Whole(body.into().into()), ..self }
    }

    /// A body that never ends: `chunk`, again after each `pause`.
    pub fn endless(self, chunk: impl Into<Vec<u8>>, pause: Duration) -> Self {
        Self { body: Body::Endless { chunk: chunk.into().into(), pause }, ..self }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub(super) async fn send(self) -> HttpResponse {
        if !self.delay.is_zero() {
            sleep(self.delay).await;
        }
        let mut response = HttpResponse::build(StatusCode::from_u16(self.status).expect("an HTTP status"));
        for header in self.headers {
            response.append_header(header);
        }
        match self.body {
            Body::Whole(bytes) => response.body(bytes),
            Body::Endless { chunk, pause } => {
                response.streaming(stream::unfold(chunk, move |chunk| async move {
                    sleep(pause).await;
                    Some((Ok::<_, Infallible>(chunk.clone()), chunk))
                }))
            }
        }
    }
}
