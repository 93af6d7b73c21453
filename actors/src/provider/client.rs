//! The two calls of one run, under one deadline. What they say and how replies are read is in `domain::ai`.

use std::{error::Error, iter, time::Duration};

use domain::ai::{
    self, AiErrorCode, AiFailure, Assessment, Evidence, MAX_REPLY_BYTES, ModelAnswer, PROMPT_VERSION,
    PromptInput, ProviderResponse, Route, ScoreAnswer, Usage,
};
use reqwest::{
    Body, Client, RequestBuilder,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue},
};
use tracing::warn;
use url::Url;

use crate::outbound::{client_builder, read_capped};

/// Shorter than the 5 s for which vLLM and LiteLLM keep a connection. A call that meets their closing of it is lost,
/// as none is retried.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct ProviderClient {
    pooled: Client,
    /// For V-Keys: a connection that stays open keeps its last request in its write buffer.
    unpooled: Client,
}

impl ProviderClient {
    pub fn new(proxy: Option<&Url>) -> Result<Self, reqwest::Error> {
        Ok(Self {
            pooled: client_builder(proxy)?.pool_idle_timeout(IDLE_TIMEOUT).build()?,
            unpooled: client_builder(proxy)?.pool_max_idle_per_host(0).build()?,
        })
    }

    /// Takes the route, so that its key is wiped when this ends or is dropped.
    pub async fn assess(&self, input: &PromptInput, route: Route) -> Result<Assessment, AiFailure> {
        let deadline = route.profile().spec.timeout.get();
        let http = if route.carries_vkey() { &self.unpooled } else { &self.pooled };
        let mut calls = Calls { http, route, usage: None };
        let outcome = tokio::time::timeout(deadline, calls.both(input)).await;
        let usage = calls.usage;
        match outcome.unwrap_or(Err(AiErrorCode::AiTimeout)) {
            Ok((evidence, ScoreAnswer { score, confidence, reasoning })) => Ok(Assessment {
                score,
                confidence,
                reasoning,
                evidence,
                usage,
                prompt_version: PROMPT_VERSION,
            }),
            Err(code) => Err(AiFailure { code, usage, prompt_version: Some(PROMPT_VERSION) }),
        }
    }
}

struct Calls<'a> {
    http: &'a Client,
    route: Route,
    usage: Option<Usage>,
}

impl Calls<'_> {
    async fn both(&mut self, input: &PromptInput) -> Result<(Vec<Evidence>, ScoreAnswer), AiErrorCode> {
        let evidence = match ai::evidence_body(input, &self.route.profile().spec) {
            Some(body) => ai::checked_evidence(&self.call("evidence", body).await?, input.snapshot())?,
            None => Vec::new(),
        };
        let answer = self.call("score", ai::score_body(input, &evidence, &self.route.profile().spec)).await?;
        Ok((evidence, ScoreAnswer::read(&answer, self.route.expose_bearer())?))
    }

    async fn call(&mut self, pass: &'static str, body: String) -> Result<ModelAnswer, AiErrorCode> {
        let response = self.post(body)?.send().await.map_err(|error| network_fault(pass, error))?;
        let status = response.status();
        let body = match read_capped(response, MAX_REPLY_BYTES).await {
            Err(error) if status.is_success() => return Err(network_fault(pass, error)),
            // A refusal's status still names it where its body is lost.
            body => body.ok().flatten().unwrap_or_default(),
        };
        let reply = ProviderResponse::read(status.as_u16(), &body);
        self.usage = Usage::sum(self.usage, reply.usage);
        reply
            .answer
            .inspect_err(|code| warn!(pass, status = status.as_u16(), %code, "the provider gave no answer"))
    }

    fn post(&self, body: String) -> Result<RequestBuilder, AiErrorCode> {
        let request = self
            .http
            .post(self.route.url().clone())
            .header(CONTENT_TYPE, HeaderValue::from_static("application/json"))
            .header(ACCEPT, HeaderValue::from_static("application/json"))
            // LiteLLM would otherwise repeat, and bill, a failed call twice more.
            .header("x-litellm-num-retries", HeaderValue::from_static("0"))
            // Wrapped, it is freed once sent. reqwest would keep a plain body until the reply, in case of a retry.
            .body(Body::wrap(body));
        let Some(key) = self.route.expose_bearer() else { return Ok(request) };
        let mut bearer =
            HeaderValue::from_bytes(&[b"Bearer ", key].concat()).map_err(|_| AiErrorCode::AiAuthFailed)?;
        bearer.set_sensitive(true);
        Ok(request.header(AUTHORIZATION, bearer))
    }
}

/// Logs the root cause, which tells a refused connection from an unknown host or an untrusted certificate.
fn network_fault(pass: &'static str, error: reqwest::Error) -> AiErrorCode {
    let error: &dyn Error = &error.without_url();
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    warn!(pass, %cause, "the provider could not be reached");
    AiErrorCode::AiUnavailable
}
