//! Logging out. It needs no session from the database, so it works while the database is away.

use std::{collections::HashSet, time::Duration};

use actix_web::{HttpRequest, HttpResponse, http::StatusCode, web::Data};
use actors::Node;
use askama::Template;
use entities::{
    Store,
    admins::sessions::{self, TokenHash},
};
use parking_lot::Mutex;
use tokio::time::sleep;
use tracing::warn;

use super::{AdminState, LOGIN, cookies::AdminCookie, error::PageError, form::Form, page};

/// Anyone can make up a cookie and log it out, so the number that wait is limited.
const MAX_PENDING: usize = 1024;
const RETRY_DELAY: Duration = Duration::from_secs(1);

/// Sessions that are logged out, and that the database has not deleted yet. This node already refuses them.
#[derive(Default)]
pub struct PendingLogouts(Mutex<HashSet<TokenHash>>);

impl PendingLogouts {
    pub fn contains(&self, session: TokenHash) -> bool {
        self.0.lock().contains(&session)
    }

    /// Returns true if the session is the only one that waits, so the caller should start the retries.
    fn add(&self, session: TokenHash) -> bool {
        let mut pending = self.0.lock();
        pending.len() < MAX_PENDING && pending.insert(session) && pending.len() == 1
    }

    /// Returns the next session to delete.
    fn finish(&self, session: TokenHash) -> Option<TokenHash> {
        let mut pending = self.0.lock();
        pending.remove(&session);
        pending.iter().next().copied()
    }
}

#[derive(Template)]
#[template(path = "admin/logout.html")]
struct LogoutPage {
    csrf_token: String,
}

pub async fn log_out(
    node: Data<Node>,
    state: Data<AdminState>,
    request: HttpRequest,
    form: Form,
) -> Result<HttpResponse, PageError> {
    let Some(token) = AdminCookie::Session.token(&request) else { return Ok(page::redirect(LOGIN)) };
    if !form.belongs_to(&token) {
        return Ok(page::render(StatusCode::FORBIDDEN, &LogoutPage { csrf_token: token.csrf_token() }));
    }
    let mut reply = match sessions::close(node.store(), token.hash()).await {
        Ok(()) => page::redirect(LOGIN),
        Err(error) => {
            warn!(%error, "cannot delete a session yet");
            if state.logouts.add(token.hash()) {
                actix::spawn(retry(node.store().clone(), state, token.hash()));
            }
            page::redirect(&format!("{LOGIN}?logout=pending"))
        }
    };
    AdminCookie::Session.remove(&mut reply, &node)?;
    // The session's token was derived from this cookie, so the next login must get another.
    AdminCookie::Login.remove(&mut reply, &node)?;
    Ok(reply)
}

/// Deletes the pending sessions one at a time, so that a failing database gets one request a second at most.
async fn retry(store: Store, state: Data<AdminState>, first: TokenHash) {
    let mut next = Some(first);
    while let Some(session) = next {
        match sessions::close(&store, session).await {
            Ok(()) => next = state.logouts.finish(session),
            Err(_) => sleep(RETRY_DELAY).await,
        }
    }
}
