//! The login page, and opening a session.

mod checker;
mod credentials;
mod error;
mod throttle;

use std::time::Duration;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{StatusCode, header::RETRY_AFTER},
    web::Data,
};
use actors::Node;
use askama::Template;
use entities::admins::sessions::{self, OpenOutcome};
use tracing::info;
use uuid::Uuid;

pub use self::checker::PasswordChecker;
use self::{error::LoginError, throttle::DeviceToken};
use super::{
    AdminState, HOME,
    cookies::{self, AdminCookie},
    error::PageError,
    form::Form,
    page,
    return_path::ReturnPath,
    session::Session,
    token::Token,
};

/// A session ends this long after its login, however much it is used.
const SESSION_LIFETIME: Duration = Duration::from_hours(12);

#[derive(Template)]
#[template(path = "admin/login.html")]
struct LoginPage<'a> {
    csrf_token: String,
    /// Tells one rendering of the form from another. A script may leave it out.
    form_id: Option<Uuid>,
    username: &'a str,
    error: Option<LoginError>,
    form_refused: bool,
    logout_pending: bool,
}

pub async fn show(
    node: Data<Node>,
    request: HttpRequest,
    session: Option<Session>,
) -> Result<HttpResponse, PageError> {
    if session.is_some() { go_back(&node, &request) } else { login_page(&node, &request, None) }
}

fn login_page(
    node: &Node,
    request: &HttpRequest,
    refused: Option<(&Form, LoginError)>,
) -> Result<HttpResponse, PageError> {
    let token = AdminCookie::Login.token(request).unwrap_or_else(|| Token::from_random(rand::random()));
    let (form, error) = refused.unzip();
    let page = LoginPage {
        csrf_token: token.csrf_token(),
        form_id: form.map_or_else(|| Some(Uuid::new_v4()), form_id),
        username: form.map_or("", |form| form.text("username")),
        error,
        form_refused: ReturnPath::remembered(request).is_some_and(|back| back.form_refused),
        logout_pending: request.query_string() == "logout=pending",
    };
    let mut reply = page::render(error.map_or(StatusCode::OK, LoginError::status), &page);
    AdminCookie::Login.set(&mut reply, node, token.to_cookie())?;
    if let Some(seconds) = error.and_then(LoginError::retry_after_secs) {
        reply.headers_mut().insert(RETRY_AFTER, seconds.into());
    }
    Ok(reply)
}

pub async fn log_in(
    node: Data<Node>,
    state: Data<AdminState>,
    request: HttpRequest,
    form: Form,
) -> Result<HttpResponse, PageError> {
    let refuse = |error| login_page(&node, &request, Some((&form, error)));
    let login_cookie = match AdminCookie::Login.token(&request) {
        Some(token) if form.belongs_to(&token) => token,
        None if cookies::needs_https(&node) => return refuse(LoginError::NoSecureCookie),
        _ => return refuse(LoginError::Forged),
    };
    let (store, device_cookie) = (node.store(), AdminCookie::Device.read(&request));
    let login = match credentials::check(store, &state.checker, &form, device_cookie).await? {
        Ok(login) => login,
        Err(error) => return refuse(error),
    };
    let token = login_cookie.derive_session(form_id(&form).unwrap_or_else(Uuid::new_v4), &login.password);
    // The new cookie overwrites the browser's old one, whose session could then never be logged out.
    let replaced = AdminCookie::Session.token(&request).map(|old| old.hash());
    if sessions::open(store, &login, token.hash(), replaced, SESSION_LIFETIME).await? == OpenOutcome::Outdated
    {
        return refuse(LoginError::Wrong);
    }
    info!(admin = %login.username, "admin logged in");
    let mut reply = go_back(&node, &request)?;
    AdminCookie::Session.set(&mut reply, &node, token.to_cookie())?;
    AdminCookie::Device.set(&mut reply, &node, DeviceToken::issue(rand::random(), &login.password))?;
    Ok(reply)
}

fn form_id(form: &Form) -> Option<Uuid> {
    form.text("form_id").parse().ok()
}

/// Redirects to the page that needed the login.
fn go_back(node: &Node, request: &HttpRequest) -> Result<HttpResponse, PageError> {
    let Some(back) = ReturnPath::remembered(request) else { return Ok(page::redirect(HOME)) };
    let mut reply = page::redirect(back.path());
    AdminCookie::Return.remove(&mut reply, node)?;
    Ok(reply)
}
