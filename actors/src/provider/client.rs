//! One HTTP exchange with the provider, and the connections that it may use.

use std::{borrow::Cow, error::Error, iter, sync::Arc, time::Duration};

use chrono::Utc;
use config::OutboundProxy;
use domain::ai::{self, AiErrorCode, FailureCause, MAX_REPLY_BYTES, ProviderResponse, Route, Usage};
use reqwest::{
    Body, Client, RequestBuilder,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderValue, RETRY_AFTER},
};
use rustls::{
    ClientConfig,
    crypto::{
        CryptoProvider,
        aws_lc_rs::{self, kx_group},
    },
};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::time::{Instant, timeout_at};
use tracing::warn;

use crate::outbound::{client_builder, read_capped};

/// vLLM and LiteLLM close an idle connection after 5 s. We close it first, because a call sent just as they close
/// it would fail, and no call is retried.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

/// How one call ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallReport {
    pub error: Option<AiErrorCode>,
    /// The HTTP status, if a reply came.
    pub status: Option<u16>,
    /// The wait that the reply asks for, with no upper limit.
    pub retry_after: Option<Duration>,
    pub usage: Option<Usage>,
    /// How many quotes the model gave, before they were checked.
    pub quotes_given: usize,
}

#[derive(Clone)]
pub struct ProviderClient {
    shared: Client,
    recipe: Arc<ClientRecipe>,
}

/// Clients from one recipe share the trusted certificates and the TLS sessions, so a new one costs almost nothing.
struct ClientRecipe {
    tls: ClientConfig,
    proxy: Option<OutboundProxy>,
}

impl ClientRecipe {
    fn build(&self) -> Result<Client, reqwest::Error> {
        let builder = client_builder(self.proxy.as_ref())?;
        builder.tls_backend_preconfigured(self.tls.clone()).pool_idle_timeout(IDLE_TIMEOUT).build()
    }
}

impl ProviderClient {
    pub fn new(proxy: Option<&OutboundProxy>) -> Result<Self, Box<dyn Error + Send + Sync>> {
        // These are the default groups in another order. A handshake makes a key for the first classical one, and X25519's
        // is part of the hybrid's, while P-384's costs more than all the rest of the handshake.
        let kx_groups =
            vec![kx_group::X25519MLKEM768, kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
        let crypto = CryptoProvider { kx_groups, ..aws_lc_rs::default_provider() };
        let mut tls = ClientConfig::builder_with_provider(crypto.into())
            .with_safe_default_protocol_versions()?
            .with_platform_verifier()?
            .with_no_client_auth();
        tls.alpn_protocols = vec![b"http/1.1".into()];
        let recipe = ClientRecipe { tls, proxy: proxy.cloned() };
        Ok(Self { shared: recipe.build()?, recipe: recipe.into() })
    }

    /// An open connection keeps its last request in its write buffer. So a run with a V-Key gets a client of its own,
    /// whose one connection serves both calls and closes when the [`Connection`] is dropped.
    pub(super) fn connection(&self, route: Route) -> Result<Connection, FailureCause> {
        let http = if route.carries_vkey() { self.recipe.build() } else { Ok(self.shared.clone()) };
        Ok(Connection { http: http.map_err(|error| network_fault(error, FailureCause::Unreachable))?, route })
    }
}

/// One run's way to the provider. Dropping it wipes the run's key.
pub(super) struct Connection {
    http: Client,
    pub route: Route,
}

impl Connection {
    /// Sends one request, and notes in `report` what the reply's head says.
    pub async fn exchange(
        &self,
        body: String,
        deadline: Instant,
        report: &mut CallReport,
    ) -> Result<ProviderResponse, FailureCause> {
        let response = timeout_at(deadline, self.post(body)?.send())
            .await
            .map_err(|_| FailureCause::NoReply)?
            .map_err(|error| network_fault(error, FailureCause::Unreachable))?;
        let status = response.status();
        report.status = Some(status.as_u16());
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        report.retry_after = retry_after.and_then(|value| ai::retry_after(value, Utc::now()));
        let body = match timeout_at(deadline, read_capped(response, MAX_REPLY_BYTES)).await {
            Ok(Ok(Some(body))) => body,
            // An error status is enough to classify the failure if its body is lost.
            _ if !status.is_success() => Vec::new(),
            Ok(Ok(None)) => return Err(FailureCause::ReplyTooLarge),
            Ok(Err(error)) => return Err(network_fault(error, FailureCause::ConnectionLost)),
            Err(_) => return Err(FailureCause::HungAfterHeaders),
        };
        // Gateways echo keys. Freed memory is wiped, but reading the reply would leave pieces of it on the stack.
        let vkey = self.route.expose_bearer().filter(|_| self.route.carries_vkey());
        Ok(ProviderResponse::read(
            status.as_u16(),
            &vkey.map_or(Cow::from(&body), |key| ai::redact(&body, key)),
        ))
    }

    fn post(&self, body: String) -> Result<RequestBuilder, FailureCause> {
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
        let mut bearer = HeaderValue::from_bytes(&[b"Bearer ", key].concat())
            .map_err(|_| FailureCause::Reported(AiErrorCode::AiAuthFailed))?;
        bearer.set_sensitive(true);
        Ok(request.header(AUTHORIZATION, bearer))
    }
}

/// Logs the root of the error, which tells a refused connection from an unknown host or an untrusted certificate.
fn network_fault(error: reqwest::Error, failure: FailureCause) -> FailureCause {
    let error: &dyn Error = &error.without_url();
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    warn!(%cause, "the provider could not be reached");
    failure
}
