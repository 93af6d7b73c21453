//! Why a page cannot be served, in words for the person who asked for it.

use actix_web::{HttpResponse, ResponseError, cookie::Cookie, http::StatusCode};
use askama::Template;
use entities::StoreError;
use tracing::{error, warn};

use super::{LOGIN, page};

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    /// The cookie remembers the page to return to.
    #[error("Log in first.")]
    NoSession(Option<Box<Cookie<'static>>>),
    #[error(
        "This form is out of date, or did not come from these pages. Nothing was changed. Open the page again."
    )]
    Forged,
    #[error("There is no such page.")]
    NotFound,
    #[error("That version is no longer the active one. Nothing was changed.")]
    NoLongerActive,
    #[error("This form holds more than any of its fields can take. Nothing was changed.")]
    FormTooLarge,
    #[error("This form did not arrive whole. Nothing was changed.")]
    FormCutShort,
    #[error("The database is not answering. If you were making a change, check later whether it was made.")]
    DatabaseUnavailable,
    #[error("Something went wrong in leadscore. Its log has the cause.")]
    Internal,
}

#[derive(Template)]
#[template(path = "admin/error.html")]
struct ErrorPage<'a> {
    status: StatusCode,
    error: &'a PageError,
}

impl ResponseError for PageError {
    fn status_code(&self) -> StatusCode {
        match self {
            Self::NoSession(_) => StatusCode::SEE_OTHER,
            Self::Forged => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::NoLongerActive => StatusCode::CONFLICT,
            Self::FormTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::FormCutShort => StatusCode::REQUEST_TIMEOUT,
            Self::DatabaseUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    fn error_response(&self) -> HttpResponse {
        let status = self.status_code();
        let Self::NoSession(cookie) = self else {
            return page::render(status, &ErrorPage { status, error: self });
        };
        let mut reply = page::redirect(LOGIN);
        match cookie.as_ref().map(|cookie| reply.add_cookie(cookie)) {
            Some(Err(error)) => Self::internal(error).error_response(),
            _ => reply,
        }
    }
}

impl PageError {
    pub fn internal(error: impl std::fmt::Display) -> Self {
        error!(%error, "cannot serve an admin page");
        Self::Internal
    }
}

impl From<StoreError> for PageError {
    fn from(error: StoreError) -> Self {
        if !error.is_transient() {
            return Self::internal(error);
        }
        warn!(%error, "cannot serve an admin page");
        Self::DatabaseUnavailable
    }
}
