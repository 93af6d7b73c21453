//! Makes the two HTTP calls of one run, which share one timeout. `domain::ai` builds the prompts and reads the
//! replies.

use std::{error::Error, iter, time::Duration};

use chrono::Utc;
use config::OutboundProxy;
use domain::ai::{
    self, AiErrorCode, AiFailure, Assessment, CheckedEvidence, Evidence, MAX_REPLY_BYTES, ModelAnswer,
    PROMPT_VERSION, PromptInput, ProviderResponse, Route, ScoreAnswer, Usage,
};
use reqwest::{
    Body, Client, RequestBuilder,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue, RETRY_AFTER},
};
use tokio::time::{Instant, timeout};
use tracing::warn;

use crate::outbound::{client_builder, read_capped};

/// vLLM and LiteLLM close an idle connection after 5 s. We close it first, because a call sent just as they close
/// it would fail, and no call is retried.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

/// Lets the caller decide when each call starts, and tells it how each one ended.
pub trait CallGate {
    /// Awaited before each call. The wait does not count against the profile's timeout. An error ends the AI step
    /// with that code.
    async fn before_call(&mut self) -> Result<(), AiErrorCode>;

    /// Called once after each call that `before_call` allowed, however the call ended.
    fn after_call(&mut self, report: CallReport);
}

/// How one call ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallReport {
    pub error: Option<AiErrorCode>,
    /// The HTTP status. `None` if no reply came.
    pub status: Option<u16>,
    /// The wait that the reply's `Retry-After` header asks for, with no upper limit.
    pub retry_after: Option<Duration>,
    pub usage: Option<Usage>,
    /// How many quotes the model gave, before they were checked.
    pub quotes_given: usize,
}

#[derive(Clone)]
pub struct ProviderClient {
    pooled: Client,
    /// Used for V-Keys, because a connection that stays open keeps its last request in its write buffer.
    unpooled: Client,
}

impl ProviderClient {
    pub fn new(proxy: Option<&OutboundProxy>) -> Result<Self, reqwest::Error> {
        Ok(Self {
            pooled: client_builder(proxy)?.pool_idle_timeout(IDLE_TIMEOUT).build()?,
            unpooled: client_builder(proxy)?.pool_max_idle_per_host(0).build()?,
        })
    }

    /// Makes both calls, each when `gate` allows it. Takes the route by value, so that its key is wiped when this
    /// future ends or is dropped.
    pub async fn assess_through(
        &self,
        input: &PromptInput,
        route: Route,
        gate: &mut impl CallGate,
    ) -> Result<Assessment, AiFailure> {
        let mut calls = Calls {
            http: if route.carries_vkey() { &self.unpooled } else { &self.pooled },
            route: &route,
            gate,
            time_left: route.profile().spec.timeout.get(),
            made_a_call: false,
            usage: None,
        };
        let outcome = calls.both(input).await;
        let Calls { usage, made_a_call, .. } = calls;
        match outcome {
            Ok((evidence, ScoreAnswer { score, confidence, reasoning })) => Ok(Assessment {
                score,
                confidence,
                reasoning,
                evidence,
                usage,
                prompt_version: PROMPT_VERSION,
            }),
            Err(code) => {
                Err(AiFailure { code, usage, prompt_version: made_a_call.then_some(PROMPT_VERSION) })
            }
        }
    }
}

/// The state of one run's calls.
struct Calls<'a, Gate> {
    http: &'a Client,
    route: &'a Route,
    gate: &'a mut Gate,
    /// What remains of the profile's timeout. Only the calls spend it, and not the waits before them.
    time_left: Duration,
    made_a_call: bool,
    usage: Option<Usage>,
}

impl<Gate: CallGate> Calls<'_, Gate> {
    async fn both(&mut self, input: &PromptInput) -> Result<(Vec<Evidence>, ScoreAnswer), AiErrorCode> {
        let (spec, key) = (&self.route.profile().spec, self.route.expose_bearer());
        let evidence = if input.has_text() {
            let body = || ai::evidence_body(input, spec);
            self.call("evidence", body, |answer| CheckedEvidence::read(answer, input, spec)).await?
        } else {
            CheckedEvidence::default()
        };
        let body = || ai::score_body(input, &evidence, spec);
        let score = self.call("score", body, |answer| ScoreAnswer::read(answer, key)).await?;
        Ok((evidence.into_stored(), score))
    }

    /// The body is built only after the wait, so that waiting runs do not hold a second copy of their snapshot.
    async fn call<T>(
        &mut self,
        pass: &'static str,
        body: impl FnOnce() -> String,
        read: impl FnOnce(&ModelAnswer) -> Result<T, AiErrorCode>,
    ) -> Result<T, AiErrorCode> {
        self.gate.before_call().await?;
        self.made_a_call = true;
        let (mut report, started) = (CallReport::default(), Instant::now());
        let answer = timeout(self.time_left, self.exchange(pass, body(), &mut report)).await;
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        let outcome = answer.unwrap_or(Err(AiErrorCode::AiTimeout)).and_then(|answer| {
            report.quotes_given = answer.quotes().map_or(0, <[_]>::len);
            read(&answer)
        });
        report.error = outcome.as_ref().err().copied();
        if let Some(code) = report.error {
            warn!(pass, status = report.status, %code, "the provider gave no answer");
        }
        self.usage = Usage::sum(self.usage, report.usage);
        self.gate.after_call(report);
        outcome
    }

    /// Sends one request, and notes in `report` what the reply says about itself.
    async fn exchange(
        &self,
        pass: &'static str,
        body: String,
        report: &mut CallReport,
    ) -> Result<ModelAnswer, AiErrorCode> {
        let response = self.post(body)?.send().await.map_err(|error| network_fault(pass, error))?;
        let status = response.status();
        report.status = Some(status.as_u16());
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        report.retry_after = retry_after.and_then(|value| ai::retry_after(value, Utc::now()));
        let body = match read_capped(response, MAX_REPLY_BYTES).await {
            Err(error) if status.is_success() => return Err(network_fault(pass, error)),
            // An error status is enough to classify the failure if its body is lost.
            body => body.ok().flatten().unwrap_or_default(),
        };
        let reply = ProviderResponse::read(status.as_u16(), &body);
        report.usage = reply.usage;
        reply.answer
    }

    fn post(&self, body: String) -> Result<RequestBuilder, AiErrorCode> {
        let request = self
            .http
            .post(self.route.url().clone())
            .header(CONTENT_TYPE, HeaderValue::from_static("application/json"))
            .header(ACCEPT, HeaderValue::from_static("application/json"))
            // LiteLLM would otherwise repeat, and bill, a failed call twice more.
            .header("x-litellm-num-retries", HeaderValue::from_static("0"))
            // A wrapped body is freed once sent. reqwest keeps a plain one until the reply, in case of a retry.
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
