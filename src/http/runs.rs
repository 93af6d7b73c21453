//! The `/v1/lead-scoring` routes. Each function makes its checks in the order that the API promises.

use std::time::Instant;

use actix::Arbiter;
use actix_web::{
    HttpRequest, HttpResponse,
    http::header,
    web::{Data, Payload},
};
use actors::{Admit, Admitted, Node};
use domain::{
    request::{Fault, FieldError},
    run::Priority,
};
use tracing::Span;
use wording::Preview;

use super::{
    body::Body,
    call::Call,
    parameters,
    problem::{ErrorCode, Refusal, pace},
    reply::Reply,
    vkey,
};

const PRIORITY_HEADER: &str = "Leadscore-Priority";

pub async fn create(node: Data<Node>, request: HttpRequest, payload: Payload) -> HttpResponse {
    let (result, reply) = match admit(&node, &request, payload).await {
        Ok(Admitted::New(run)) => {
            let location = (header::LOCATION, format!("/v1/lead-scoring/runs/{}", run.run_id));
            ("accepted", HttpResponse::Accepted().insert_header(location).json(run))
        }
        Ok(Admitted::Replay(run)) => ("replayed", HttpResponse::Ok().json(run)),
        Err(refusal) => {
            if let Some(limit) = refusal.limit() {
                node.metrics().overload(limit);
                pace::wait().await;
            }
            (refusal.code().into(), refusal.reply())
        }
    };
    node.metrics().admission(result);
    reply
}

async fn admit(node: &Node, http: &HttpRequest, payload: Payload) -> Result<Admitted, Refusal> {
    let mut call = Call::authenticate(node, http).await?;
    let (app, rule_cache) = (call.caller.app_id, node.rule_cache().clone());
    let parse = move |body: &[u8]| Ok(rule_cache.parse(app, body)?);
    let body = Body::read(&call, http, payload).await?;
    let ((request, canonical), mut memory) = body.parse(&mut call, "run", parse).await?;
    let (account, request_id) = (request.account_id.clone(), request.request_id);
    let admitted = async {
        request.check_idempotency_key(http.headers().get("idempotency-key").map(|value| value.as_bytes()))?;
        let priority = priority(http)?;
        memory.add_parsed(canonical.footprint())?;
        let (vkey, thread, span) = (vkey::take(http), Arbiter::current(), Span::current());
        let (caller, queued_at, deadline) = (call.caller.clone(), Instant::now(), call.deadline().into_std());
        let message =
            Admit { caller, request, canonical, vkey, priority, memory, thread, span, queued_at, deadline };
        call.wait(node.admit(message)).await
    };
    admitted.await.map_err(|refusal| refusal.of_app(app).of_request(account, request_id))
}

fn priority(http: &HttpRequest) -> Result<Priority, FieldError> {
    let mut values = http.headers().get_all(PRIORITY_HEADER).map(|value| value.to_str().ok()?.parse().ok());
    let first = values.next().unwrap_or(Some(Priority::Normal));
    first.filter(|_| values.all(|other| other == first)).ok_or_else(|| FieldError {
        pointer: format!("/{PRIORITY_HEADER}"),
        code: Fault::InvalidParameter,
        detail: format!("expected bulk or normal in the {PRIORITY_HEADER} header"),
    })
}

pub async fn show(node: Data<Node>, request: HttpRequest) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &request).await?;
    let run_id = request.match_info().query("run_id").parse().map_err(|_| ErrorCode::RunNotFound)?;
    let run = call.wait(node.find_run(call.caller.app_id, run_id, call.memory()?)).await?;
    call.reply(Reply::json(&run.ok_or(ErrorCode::RunNotFound)?)?)
}

pub async fn preview(
    node: Data<Node>,
    request: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &request).await?;
    let language = parameters::only_language(request.query_string())?;
    let body = Body::read(&call, &request, payload).await?;
    let preview = move |body: &[u8]| Reply::json(&Preview::of_body(body, language)?);
    let (reply, _) = body.compute(&mut call, "preview", preview).await?;
    call.reply(reply)
}
