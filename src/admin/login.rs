//! Logging in and out.

use std::time::Duration;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{StatusCode, header::RETRY_AFTER},
    web::Data,
};
use actors::Node;
use askama::Template;
use domain::admin::{Counter, DevicePass, Password, Token, Username};
use entities::{
    Store,
    admins::{
        self, attempts,
        sessions::{self, Login, Opening},
    },
};
use tracing::{info, warn};

use super::{
    HOME, LOGIN,
    cookies::{self, AdminCookie},
    fault::Fault,
    form::Form,
    page,
    passwords::Checker,
    session::{Posted, Session},
};

/// None of these tells whether the name is an admin's.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Refusal {
    #[error("Wrong username or password.")]
    Wrong,
    #[error("Too many attempts. Try again in {} min.", .0.as_secs() / 60 + 1)]
    Throttled(Duration),
    #[error("Too many people are logging in. Try again in a moment.")]
    Crowded,
    #[error("This page was out of date, or cookies are blocked. Try again.")]
    Forged,
    #[error("Your browser sent no cookie. In production these pages work only over HTTPS.")]
    NoSecureCookie,
}

impl Refusal {
    fn status(self) -> StatusCode {
        match self {
            Self::Wrong => StatusCode::UNAUTHORIZED,
            Self::Throttled(_) | Self::Crowded => StatusCode::TOO_MANY_REQUESTS,
            Self::Forged | Self::NoSecureCookie => StatusCode::FORBIDDEN,
        }
    }

    fn retry_after_secs(self) -> Option<u64> {
        match self {
            Self::Throttled(wait) => Some(wait.as_secs() + 1),
            Self::Crowded => Some(1),
            _ => None,
        }
    }
}

#[derive(Template)]
#[template(path = "admin/login.html")]
struct LoginPage {
    csrf_token: String,
    refusal: Option<Refusal>,
}

pub async fn show(
    node: Data<Node>,
    request: HttpRequest,
    session: Option<Session>,
) -> Result<HttpResponse, Fault> {
    if session.is_some() { Ok(page::redirect(HOME)) } else { login_page(&node, &request, None) }
}

fn login_page(node: &Node, request: &HttpRequest, refusal: Option<Refusal>) -> Result<HttpResponse, Fault> {
    let token = AdminCookie::Login.token(request).unwrap_or_else(|| Token::from_random(rand::random()));
    let status = refusal.map_or(StatusCode::OK, Refusal::status);
    let mut reply = page::render(status, &LoginPage { csrf_token: token.csrf_token(), refusal });
    AdminCookie::Login.set(&mut reply, node, token.to_cookie())?;
    if let Some(seconds) = refusal.and_then(Refusal::retry_after_secs) {
        reply.headers_mut().insert(RETRY_AFTER, seconds.into());
    }
    Ok(reply)
}

pub async fn log_in(
    node: Data<Node>,
    checker: Data<Checker>,
    request: HttpRequest,
    form: Form,
) -> Result<HttpResponse, Fault> {
    let refuse = |refusal| login_page(&node, &request, Some(refusal));
    match AdminCookie::Login.token(&request) {
        Some(token) if form.belongs_to(&token) => {}
        None if cookies::needs_https(&node) => return refuse(Refusal::NoSecureCookie),
        _ => return refuse(Refusal::Forged),
    }
    let login = match check(node.store(), &checker, &form, AdminCookie::Device.read(&request)).await? {
        Ok(login) => login,
        Err(refusal) => return refuse(refusal),
    };
    let token = Token::from_random(rand::random());
    if sessions::open(node.store(), &login, token.hash()).await? == Opening::Outdated {
        return refuse(Refusal::Wrong);
    }
    info!(admin = %login.username, "admin logged in");
    let mut reply = page::redirect(HOME);
    AdminCookie::Session.set(&mut reply, &node, token.to_cookie())?;
    AdminCookie::Device.set(&mut reply, &node, DevicePass::issue(rand::random(), &login.password))?;
    Ok(reply)
}

/// A name that no admin has takes the same steps as one that an admin has.
async fn check(
    store: &Store,
    checker: &Checker,
    form: &Form,
    device_cookie: Option<String>,
) -> Result<Result<Login, Refusal>, Fault> {
    let Ok(username) = form.text("username").parse() else { return Ok(Err(Refusal::Wrong)) };
    let stored = admins::password_hash(store, &username).await?;
    let device =
        device_cookie.zip(stored.as_ref()).and_then(|(cookie, hash)| DevicePass::check(&cookie, hash));
    let counter = device.as_ref().map_or_else(|| Counter::of_name(&username), Counter::of_device);

    if let Some(wait) = attempts::wait(store, counter).await? {
        return Ok(Err(Refusal::Throttled(wait)));
    }
    let Some(turn) = checker.wait_for_turn(device.is_some()).await else { return Ok(Err(Refusal::Crowded)) };
    if let Some(wait) = attempts::count(store, counter).await? {
        return Ok(Err(Refusal::Throttled(wait)));
    }
    let is_right = turn.check(Password::offered(form.text("password")), stored.clone()).await?;
    Ok(match stored {
        Some(password) if is_right => Ok(Login { username, password, counter }),
        Some(_) => {
            // Not awaited: the time that it takes would tell that the name is an admin's.
            actix::spawn(audit_failure(store.clone(), username));
            Err(Refusal::Wrong)
        }
        None => Err(Refusal::Wrong),
    })
}

async fn audit_failure(store: Store, admin: Username) {
    warn!(%admin, "wrong password for an admin");
    if let Err(error) = attempts::audit_failure(&store, &admin).await {
        warn!(%error, "cannot audit a failed login");
    }
}

pub async fn log_out(node: Data<Node>, posted: Posted) -> Result<HttpResponse, Fault> {
    sessions::close(node.store(), posted.session.id()).await?;
    let mut reply = page::redirect(LOGIN);
    AdminCookie::Session.remove(&mut reply, &node)?;
    Ok(reply)
}
