//! Problems as HTTP replies.

use std::{sync::LazyLock, time::Instant};

use actix_web::{
    HttpResponse, ResponseError,
    http::{StatusCode, header},
};
use actors::{AdmitError, AuthError, Limit, Overload, Panicked};
use domain::{
    request::FieldError,
    values::ids::{AccountId, AppId, RequestId},
};
use entities::StoreError;
use parking_lot::Mutex;
use tracing::{debug, error, field::display, info, warn};

use super::{
    ErrorCode, Problem,
    log::{LogLimiter, Topic},
};

static LOG_LIMITER: LazyLock<Mutex<LogLimiter>> = LazyLock::new(Mutex::default);

#[derive(Debug, thiserror::Error)]
#[error("{}", .problem.error_code)]
pub struct Refusal {
    problem: Box<Problem>,
    overload: Option<Overload>,
    /// These two are for the log, where they are known.
    app: Option<AppId>,
    request: Option<(AccountId, RequestId)>,
}

impl Refusal {
    pub fn code(&self) -> ErrorCode {
        self.problem.error_code
    }

    pub fn limit(&self) -> Option<Limit> {
        self.overload.map(|overload| overload.limit)
    }

    pub fn of_app(self, app: AppId) -> Self {
        Self { app: Some(app), ..self }
    }

    pub fn of_request(self, account: AccountId, request: RequestId) -> Self {
        Self { request: Some((account, request)), ..self }
    }

    /// Logs the refusal, and returns its reply.
    pub fn reply(&self) -> HttpResponse {
        self.log();
        let mut reply = HttpResponse::build(self.status_code());
        match self.code() {
            ErrorCode::Unauthorized => reply.insert_header((header::WWW_AUTHENTICATE, "Bearer")),
            // Only an operator can mend this one.
            ErrorCode::CallbackUnavailable => reply.insert_header((header::RETRY_AFTER, 30)),
            _ if self.problem.status == 503 => {
                reply.insert_header((header::RETRY_AFTER, self.retry_after_seconds()))
            }
            _ => &mut reply,
        };
        reply.content_type("application/problem+json").json(&self.problem)
    }

    fn log(&self) {
        let (account, request) = self.request.clone().unzip();
        let topic = match self.limit() {
            Some(limit) => Topic::Overload(limit, self.app, account.clone()),
            None => Topic::Other(self.code(), self.app),
        };
        let (error_code, limit) = (display(self.code()), self.limit().map(display));
        let (app_id, request_id) = (self.app.map(display), request.map(display));
        let account_id = account.as_ref().map(AccountId::as_str);
        if !LOG_LIMITER.lock().allows(topic, Instant::now()) {
            debug!(error_code, limit, app_id, account_id, request_id, "request refused");
        } else if self.status_code().is_server_error() {
            warn!(error_code, limit, app_id, account_id, request_id, "request refused");
        } else {
            info!(error_code, app_id, account_id, request_id, "request refused");
        }
    }

    fn retry_after_seconds(&self) -> u64 {
        self.overload.map_or(1, |overload| overload.retry_after.as_secs_f64().ceil().clamp(1.0, 60.0) as u64)
    }
}

impl ResponseError for Refusal {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        self.reply()
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { problem: problem.into(), overload: None, app: None, request: None }
    }
}

impl From<ErrorCode> for Refusal {
    fn from(code: ErrorCode) -> Self {
        Problem::from(code).into()
    }
}

impl From<Overload> for Refusal {
    fn from(overload: Overload) -> Self {
        Self { overload: Some(overload), ..ErrorCode::Overloaded.into() }
    }
}

impl From<Panicked> for Refusal {
    fn from(_: Panicked) -> Self {
        ErrorCode::InternalError.into()
    }
}

impl From<AuthError> for Refusal {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::Unauthorized => ErrorCode::Unauthorized.into(),
            AuthError::Forbidden => ErrorCode::Forbidden.into(),
            AuthError::StorageUnavailable => ErrorCode::StorageUnavailable.into(),
            AuthError::Overloaded(overload) => overload.into(),
        }
    }
}

impl From<AdmitError> for Refusal {
    fn from(error: AdmitError) -> Self {
        match error {
            AdmitError::IdempotencyConflict(run) => {
                Problem::about_run(ErrorCode::IdempotencyConflict, run).into()
            }
            AdmitError::CallbackUnavailable => ErrorCode::CallbackUnavailable.into(),
            AdmitError::Overloaded(overload) => overload.into(),
            AdmitError::StorageUnavailable => ErrorCode::StorageUnavailable.into(),
            AdmitError::SchedulingFailed(run) => Problem::about_run(ErrorCode::SchedulingFailed, run).into(),
        }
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
