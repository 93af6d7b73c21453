//! The admin pages: AI profiles, fixtures and app access.
//!
//! A handler that shows a page takes a [`session::Session`]. One that changes something takes a [`session::Posted`],
//! which has also passed the CSRF check and is the only source of an author for the audit log.

mod apps;
mod cookies;
mod error;
mod fixtures;
mod form;
mod headers;
mod login;
mod logout;
mod page;
pub mod passwords;
mod profiles;
mod return_path;
mod session;
mod token;

use actix_web::{
    HttpResponse, Route,
    dev::HttpServiceFactory,
    middleware::{NormalizePath, from_fn},
    web::{self, Data, PathConfig, QueryConfig, get, post},
};

use self::{error::PageError, login::PasswordChecker, logout::PendingLogouts};
use crate::http::guard;

const HOME: &str = "/admin/ai-profiles";
const LOGIN: &str = "/admin/login";
const STYLE: &str = concat!(
    include_str!("assets/style/frame.css"),
    include_str!("assets/style/cards.css"),
    include_str!("assets/style/controls.css"),
    include_str!("assets/style/pages.css"),
    include_str!("assets/style/narrow.css"),
);

/// What the pages keep in memory. All of a node's HTTP workers must share one.
#[derive(Default)]
pub struct AdminState {
    checker: PasswordChecker,
    logouts: PendingLogouts,
}

pub fn pages(state: Data<AdminState>) -> impl HttpServiceFactory {
    web::scope("/admin")
        .app_data(state)
        .app_data(PathConfig::default().error_handler(|_, _| PageError::NotFound.into()))
        .app_data(QueryConfig::default().error_handler(|_, _| PageError::NotFound.into()))
        .route("", get().to(async || page::redirect(HOME)))
        .route("/login", get().to(login::show))
        .route("/login", post().to(login::log_in))
        .route("/logout", post().to(logout::log_out))
        .route("/ai-profiles", get().to(profiles::list))
        .route("/ai-profiles", post().to(profiles::editor::create))
        .route("/ai-profiles/new", get().to(profiles::editor::show))
        .route("/ai-profiles/{version}/deactivate", get().to(profiles::confirm_deactivation))
        .route("/ai-profiles/{version}/deactivate", post().to(profiles::deactivate))
        .route("/ai-profiles/{version}/activate", post().to(profiles::activate))
        .route("/fixtures", get().to(fixtures::show))
        .route("/fixtures/{name}", get().to(fixtures::show))
        .route("/fixtures/{name}", post().to(fixtures::run))
        .route("/apps", get().to(apps::list))
        .route("/apps/{app_id}/revoke", get().to(apps::confirm))
        .route("/apps/{app_id}/revoke", post().to(apps::revoke))
        .route("/assets/admin.css", asset("text/css; charset=utf-8", STYLE))
        .route("/assets/admin.js", asset("text/javascript; charset=utf-8", include_str!("assets/admin.js")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .default_service(web::to(async || Err::<HttpResponse, _>(PageError::NotFound)))
        .wrap(NormalizePath::trim())
        // This runs inside the next one, so that a panic's answer gets the same headers as any other.
        .wrap(from_fn(guard::survive_panics))
        .wrap(from_fn(headers::protect))
}

fn asset(content_type: &'static str, content: &'static str) -> Route {
    get().to(move || std::future::ready(HttpResponse::Ok().content_type(content_type).body(content)))
}
