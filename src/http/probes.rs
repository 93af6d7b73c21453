//! What load balancers and Prometheus ask.

use actix_web::{HttpResponse, error::ErrorInternalServerError, http::header, web::Data};
use actors::{Node, Readiness};
use serde_json::json;
use strum::IntoEnumIterator;

use super::problem::ErrorCode;

pub async fn health(node: Data<Node>) -> HttpResponse {
    if node.is_healthy().await { passing("alive") } else { failing(Readiness::ActorsUnresponsive) }
}

pub async fn ready(node: Data<Node>) -> HttpResponse {
    match node.readiness().await {
        Readiness::Ready => passing("ready"),
        reason => failing(reason),
    }
}

fn passing(status: &str) -> HttpResponse {
    HttpResponse::Ok().json(json!({ "status": status }))
}

fn failing(reason: Readiness) -> HttpResponse {
    let status: &str = reason.into();
    HttpResponse::ServiceUnavailable()
        .insert_header((header::RETRY_AFTER, 1))
        .json(json!({ "status": status }))
}

pub async fn metrics(node: Data<Node>) -> actix_web::Result<HttpResponse> {
    // No other 409 can answer a run.
    let refusals = ErrorCode::iter().filter(|code| !matches!(code.status().0, 404 | 405 | 409));
    let refusals = refusals.chain([ErrorCode::IdempotencyConflict]);
    node.metrics().declare_admission_results(refusals.map(Into::into));
    let text = node.render_metrics().await.map_err(ErrorInternalServerError)?;
    Ok(HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(text))
}
