//! Turning a template into an answer.

use actix_web::{
    HttpResponse,
    http::{
        StatusCode,
        header::{ContentType, LOCATION},
    },
};
use askama::Template;
use tracing::error;

pub fn render(status: StatusCode, page: &impl Template) -> HttpResponse {
    match page.render() {
        Ok(html) => HttpResponse::build(status).content_type(ContentType::html()).body(html),
        Err(error) => {
            error!(%error, "cannot render an admin page");
            HttpResponse::InternalServerError().finish()
        }
    }
}

pub fn show(page: &impl Template) -> HttpResponse {
    render(StatusCode::OK, page)
}

/// The location has no host, so that it is right under whatever name a proxy serves.
pub fn redirect(path: &str) -> HttpResponse {
    HttpResponse::SeeOther().insert_header((LOCATION, path)).finish()
}
