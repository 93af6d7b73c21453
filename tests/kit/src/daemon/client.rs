//! A caller of the API.

use std::time::Duration;

use reqwest::{Method, RequestBuilder, header::HeaderMap, redirect::Policy};
use serde_json::Value;

use crate::{Request, eventually};

const RUNS: &str = "/v1/lead-scoring/runs";

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    origin: String,
    app_key: String,
    run_headers: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// The parsed body, or null where it is not JSON.
    pub json: Value,
}

pub(super) fn http() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .redirect(Policy::none())
        .tls_certs_only([])
        .timeout(crate::WAIT_TIMEOUT)
        // The client drops an idle connection well before the daemon closes it, which would race with the next request.
        .pool_idle_timeout(Duration::from_secs(1))
        .build()
        .expect("an HTTP client")
}

impl Client {
    pub fn new(origin: &str, app_key: &str) -> Self {
        Self::with(http(), origin.to_owned(), app_key)
    }

    pub(super) fn with(http: reqwest::Client, origin: String, app_key: &str) -> Self {
        Self { http, origin, app_key: app_key.to_owned(), run_headers: Vec::new() }
    }

    /// Sends `X-Tenant-VKey` with each run.
    pub fn vkey(self, vkey: &str) -> Self {
        self.header("X-Tenant-VKey", vkey)
    }

    /// Sends this header with each run, in place of an earlier one of the same name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.run_headers.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
        self.run_headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// A request with no headers yet. Send it with [`Reply::to`].
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.origin))
    }

    /// A request with the app's key.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.app_key)
    }

    /// The POST of a run, not yet sent.
    pub fn prepare(&self, idempotency_key: &str, body: impl Into<reqwest::Body>) -> RequestBuilder {
        let post = self
            .request(Method::POST, RUNS)
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", idempotency_key)
            .body(body);
        self.run_headers.iter().fold(post, |post, (name, value)| post.header(name, value))
    }

    pub async fn post(&self, request: &Request) -> Reply {
        Reply::to(self.prepare(request.id(), request.body())).await
    }

    /// The same POST as bytes, for a test that sends it slowly or in part.
    pub fn raw_post(&self, request: &Request) -> Vec<u8> {
        let (key, id, body) = (&self.app_key, request.id(), request.body());
        format!(
            "POST {RUNS} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\nIdempotency-Key: {id}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .into()
    }

    /// Posts again after each 503, as a caller should, and returns the run's id.
    pub async fn insist(&self, request: &Request) -> String {
        eventually("the run is accepted", async || {
            let reply = self.post(request).await;
            assert!([200, 202, 503].contains(&reply.status), "{}", reply.text);
            (reply.status != 503).then(|| reply.run_id())
        })
        .await
    }

    /// Posts a run that must be accepted, and returns its id.
    pub async fn submit(&self, request: &Request) -> String {
        self.post(request).await.expect(202).run_id()
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn get_run(&self, run_id: &str) -> Reply {
        self.get(&format!("{RUNS}/{run_id}")).await
    }

    /// Waits until a run is completed or failed, and returns it.
    pub async fn finished(&self, run_id: &str) -> Value {
        eventually("the run ends", async || {
            let reply = self.get_run(run_id).await;
            let run = (reply.status != 503).then(|| reply.expect(200).json)?;
            (run["status"] == "completed" || run["status"] == "failed").then_some(run)
        })
        .await
    }

    /// Submits a run and waits for its end.
    pub async fn score(&self, request: &Request) -> Value {
        self.finished(&self.submit(request).await).await
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        Self::try_to(request).await.expect("an answer")
    }

    pub async fn try_to(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await?;
        Ok(Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text })
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    /// Checks for problem JSON with this status and code, and that a 503 says when to come back.
    #[track_caller]
    pub fn expect_problem(self, status: u16, error_code: &str) -> Self {
        assert_eq!(
            (self.status, self.json["error_code"].as_str()),
            (status, Some(error_code)),
            "{}",
            self.text
        );
        assert_eq!(self.header("Content-Type"), Some("application/problem+json"));
        assert_eq!(self.json["status"], status);
        if status == 503 {
            assert!(self.header("Retry-After").is_some_and(|seconds| seconds.parse::<u32>().is_ok()));
        }
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    #[track_caller]
    pub fn run_id(&self) -> String {
        self.json["run_id"].as_str().unwrap_or_else(|| panic!("no run_id in {}", self.text)).to_owned()
    }
}
