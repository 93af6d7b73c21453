//! Logging in and out.

mod checker;
mod throttle;

use std::time::Duration;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{StatusCode, header::RETRY_AFTER},
    web::Data,
};
use actors::Node;
use askama::Template;
use entities::{
    Store,
    admins::{
        self, Username,
        attempts::{self, AttemptKey, Attempts},
        sessions::{self, Login, OpenOutcome},
    },
};
use tracing::{info, warn};

pub use self::checker::PasswordChecker;
use self::throttle::{ATTEMPT_WINDOW, DeviceToken};
use super::{
    AdminState, HOME, LOGIN,
    cookies::{self, AdminCookie},
    error::PageError,
    form::Form,
    page,
    passwords::Password,
    session::{Posted, Session},
    token::Token,
};

/// A session ends this long after its login, however much it is used.
const SESSION_LIFETIME: Duration = Duration::from_hours(12);

/// None of these reveals whether the name is an admin's.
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
) -> Result<HttpResponse, PageError> {
    if session.is_some() { Ok(page::redirect(HOME)) } else { login_page(&node, &request, None) }
}

fn login_page(
    node: &Node,
    request: &HttpRequest,
    refusal: Option<Refusal>,
) -> Result<HttpResponse, PageError> {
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
    state: Data<AdminState>,
    request: HttpRequest,
    form: Form,
) -> Result<HttpResponse, PageError> {
    let refuse = |refusal| login_page(&node, &request, Some(refusal));
    match AdminCookie::Login.token(&request) {
        Some(token) if form.belongs_to(&token) => {}
        None if cookies::needs_https(&node) => return refuse(Refusal::NoSecureCookie),
        _ => return refuse(Refusal::Forged),
    }
    let login = match check(node.store(), &state.checker, &form, AdminCookie::Device.read(&request)).await? {
        Ok(login) => login,
        Err(refusal) => return refuse(refusal),
    };
    let token = Token::from_random(rand::random());
    if sessions::open(node.store(), &login, token.hash(), SESSION_LIFETIME).await? == OpenOutcome::Outdated {
        return refuse(Refusal::Wrong);
    }
    info!(admin = %login.username, "admin logged in");
    let mut reply = page::redirect(HOME);
    AdminCookie::Session.set(&mut reply, &node, token.to_cookie())?;
    AdminCookie::Device.set(&mut reply, &node, DeviceToken::issue(rand::random(), &login.password))?;
    Ok(reply)
}

/// A name that no admin has takes the same steps as one that an admin has.
async fn check(
    store: &Store,
    checker: &PasswordChecker,
    form: &Form,
    device_cookie: Option<String>,
) -> Result<Result<Login, Refusal>, PageError> {
    let Ok(username) = form.text("username").parse() else { return Ok(Err(Refusal::Wrong)) };
    let stored = admins::password_hash(store, &username).await?;
    let device =
        device_cookie.zip(stored.as_ref()).and_then(|(cookie, hash)| DeviceToken::check(&cookie, hash));
    let attempt_key =
        device.as_ref().map_or_else(|| AttemptKey::of_name(&username), DeviceToken::attempt_key);

    // This first check only reads, so that a flood of refused attempts costs no commit.
    let next =
        attempts::find(store, attempt_key).await?.map(|past| Attempts { count: past.count + 1, ..past });
    if let Some(wait) = next.and_then(|next| throttle::wait(next, store.now())) {
        return Ok(Err(Refusal::Throttled(wait)));
    }
    let Some(permit) = checker.acquire(device.is_some()).await else { return Ok(Err(Refusal::Crowded)) };
    // The attempt is counted before its password is checked, so that sending many at once gains nothing.
    if let Some(wait) =
        throttle::wait(attempts::count(store, attempt_key, ATTEMPT_WINDOW).await?, store.now())
    {
        return Ok(Err(Refusal::Throttled(wait)));
    }
    let is_right = permit.check(Password::offered(form.text("password")), stored.clone()).await?;
    Ok(match stored {
        Some(password) if is_right => Ok(Login { username, password, attempt_key }),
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

pub async fn log_out(node: Data<Node>, posted: Posted) -> Result<HttpResponse, PageError> {
    sessions::close(node.store(), posted.session.id()).await?;
    let mut reply = page::redirect(LOGIN);
    AdminCookie::Session.remove(&mut reply, &node)?;
    Ok(reply)
}
