//! Why a login is refused.

use std::time::Duration;

use actix_web::http::StatusCode;

/// None of these reveals whether the name is an admin's.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum LoginError {
    #[error("Wrong username or password.")]
    Wrong,
    #[error("Too many attempts. Try again in {} min.", .0.as_secs() / 60 + 1)]
    Throttled(Duration),
    #[error("Too many people are logging in. Try again in a moment.")]
    QueueFull,
    #[error("This page was out of date, or cookies are blocked. Try again.")]
    Forged,
    #[error("Your browser sent no cookie. In production these pages work only over HTTPS.")]
    NoSecureCookie,
}

impl LoginError {
    pub fn status(self) -> StatusCode {
        match self {
            Self::Wrong => StatusCode::UNAUTHORIZED,
            Self::Throttled(_) | Self::QueueFull => StatusCode::TOO_MANY_REQUESTS,
            Self::Forged | Self::NoSecureCookie => StatusCode::FORBIDDEN,
        }
    }

    pub fn retry_after_secs(self) -> Option<u64> {
        match self {
            Self::Throttled(wait) => Some(wait.as_secs() + 1),
            Self::QueueFull => Some(1),
            _ => None,
        }
    }
}
