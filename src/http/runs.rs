//! The `/v1/lead-scoring` routes. Each function makes its checks in the order that the API promises.

use std::time::Duration;

use actix::Arbiter;
use actix_web::{
    HttpRequest, HttpResponse,
    http::header,
    web::{Data, Payload},
};
use actors::{Admit, Admitted, Caller, Node};
use domain::{request::FieldError, run::Priority};
use entities::app_key::KeyHash;
use tokio::time::{Instant, timeout};
use tracing::Span;

use super::{
    body,
    problem::{ErrorCode, Refusal},
    vkey,
};

const PRIORITY_HEADER: &str = "Leadscore-Priority";

/// How long one request may wait for the database, over all its steps. The time its body takes does not count.
pub(super) struct Deadline(Duration);

impl Deadline {
    pub(super) fn new() -> Self {
        Self(Duration::from_millis(4500))
    }

    pub(super) async fn wait<T, E: Into<Refusal>>(
        &mut self,
        step: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Refusal> {
        let started = Instant::now();
        let answer = timeout(self.0, step).await.map_err(|_| ErrorCode::StorageUnavailable)?;
        self.0 = self.0.saturating_sub(started.elapsed());
        answer.map_err(Into::into)
    }
}

pub(super) async fn authenticate(
    node: &Node,
    request: &HttpRequest,
    deadline: &mut Deadline,
) -> Result<Caller, Refusal> {
    let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let key = header.and_then(KeyHash::from_authorization).ok_or(ErrorCode::Unauthorized)?;
    deadline.wait(node.authenticate(key)).await
}

pub async fn create(node: Data<Node>, request: HttpRequest, payload: Payload) -> HttpResponse {
    let (result, reply) = match admit(&node, &request, payload).await {
        Ok(Admitted::New(run)) => {
            let location = (header::LOCATION, format!("/v1/lead-scoring/runs/{}", run.run_id));
            ("accepted", HttpResponse::Accepted().insert_header(location).json(run))
        }
        Ok(Admitted::Replay(run)) => ("replayed", HttpResponse::Ok().json(run)),
        Err(refusal) => {
            refusal.limit().inspect(|&limit| node.metrics().overload(limit));
            (refusal.code().into(), refusal.reply())
        }
    };
    node.metrics().admission(result);
    reply
}

async fn admit(node: &Node, http: &HttpRequest, payload: Payload) -> Result<Admitted, Refusal> {
    let mut deadline = Deadline::new();
    let caller = authenticate(node, http, &mut deadline).await?;
    let (app, rule_cache) = (caller.app_id, node.rule_cache().clone());
    let parse = move |body: &[u8]| Ok(rule_cache.parse(app, body)?);
    let ((request, canonical), mut memory) = body::parse(node, &caller, http, payload, parse).await?;
    let (account, request_id) = (request.account_id.clone(), request.request_id);
    let admitted = async {
        request.check_idempotency_key(http.headers().get("idempotency-key").map(|value| value.as_bytes()))?;
        let priority = priority(http)?;
        memory.grow(canonical.footprint())?;
        let (vkey, thread, span) = (vkey::take(http), Arbiter::current(), Span::current());
        let queued_at = Instant::now().into_std();
        let message = Admit { caller, request, canonical, vkey, priority, memory, thread, span, queued_at };
        deadline.wait(node.admit(message)).await
    };
    admitted.await.map_err(|refusal| refusal.of_app(app).of_request(account, request_id))
}

fn priority(http: &HttpRequest) -> Result<Priority, FieldError> {
    let mut values = http.headers().get_all(PRIORITY_HEADER).map(|value| value.to_str().ok()?.parse().ok());
    let first = values.next().unwrap_or(Some(Priority::Normal));
    first.filter(|_| values.all(|other| other == first)).ok_or_else(|| FieldError {
        pointer: format!("/{PRIORITY_HEADER}"),
        detail: format!("expected bulk or normal in the {PRIORITY_HEADER} header"),
    })
}

pub async fn show(node: Data<Node>, request: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut deadline = Deadline::new();
    let caller = authenticate(&node, &request, &mut deadline).await?;
    let run_id = request.match_info().query("run_id").parse().map_err(|_| ErrorCode::RunNotFound)?;
    let run = deadline.wait(node.find_run(&caller, run_id, node.memory_permit(&caller)?)).await?;
    Ok(HttpResponse::Ok().json(run.ok_or(ErrorCode::RunNotFound)?))
}

pub async fn preview(
    node: Data<Node>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Refusal> {
    let caller = authenticate(&node, &request, &mut Deadline::new()).await?;
    let preview = |body: &[u8]| Ok(domain::request::preview::preview(body)?);
    let (preview, _) = body::parse(&node, &caller, &request, payload, preview).await?;
    Ok(HttpResponse::Ok().json(preview))
}
