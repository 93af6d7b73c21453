//! Problems as HTTP replies.

use actix_web::{
    HttpResponse, ResponseError,
    http::{StatusCode, header},
};
use domain::{
    problem::{ErrorCode, Problem},
    request::FieldError,
};
use entities::StoreError;
use tracing::{error, warn};

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.error_code)]
pub struct Refusal(Box<Problem>);

impl Refusal {
    pub fn code(&self) -> ErrorCode {
        self.0.error_code
    }

    pub fn reply(&self) -> HttpResponse {
        let mut reply = HttpResponse::build(self.status_code());
        match self.code() {
            ErrorCode::Unauthorized => reply.insert_header((header::WWW_AUTHENTICATE, "Bearer")),
            // Only an operator can mend this one.
            ErrorCode::CallbackUnavailable => reply.insert_header((header::RETRY_AFTER, 30)),
            _ if self.0.status == 503 => reply.insert_header((header::RETRY_AFTER, 1)),
            _ => &mut reply,
        };
        reply.content_type("application/problem+json").json(&self.0)
    }
}

impl ResponseError for Refusal {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        self.reply()
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self(problem.into())
    }
}

impl From<ErrorCode> for Refusal {
    fn from(code: ErrorCode) -> Self {
        Problem::from(code).into()
    }
}

impl From<Vec<FieldError>> for Refusal {
    fn from(errors: Vec<FieldError>) -> Self {
        Problem::invalid(errors).into()
    }
}

impl From<FieldError> for Refusal {
    fn from(error: FieldError) -> Self {
        vec![error].into()
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        if error.is_transient() {
            warn!(%error, "cannot read runs");
            ErrorCode::StorageUnavailable.into()
        } else {
            error!(%error, "cannot read runs");
            ErrorCode::InternalError.into()
        }
    }
}
