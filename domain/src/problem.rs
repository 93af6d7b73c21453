//! The API's errors, as RFC 9457 problem JSON.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

use crate::{request::FieldError, values::ids::RunId};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    Unauthorized,
    Forbidden,
    RunNotFound,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    IdempotencyConflict,
    PayloadTooLarge,
    ValidationFailed,
    InternalError,
    CallbackUnavailable,
    Overloaded,
    StorageUnavailable,
    SchedulingFailed,
}

impl ErrorCode {
    /// The HTTP status and its phrase.
    pub fn status(self) -> (u16, &'static str) {
        match self {
            Self::Unauthorized => (401, "Unauthorized"),
            Self::Forbidden => (403, "Forbidden"),
            Self::RunNotFound | Self::NotFound => (404, "Not Found"),
            Self::MethodNotAllowed => (405, "Method Not Allowed"),
            Self::RequestTimeout => (408, "Request Timeout"),
            Self::IdempotencyConflict => (409, "Conflict"),
            Self::PayloadTooLarge => (413, "Content Too Large"),
            Self::ValidationFailed => (422, "Unprocessable Content"),
            Self::InternalError => (500, "Internal Server Error"),
            Self::CallbackUnavailable
            | Self::Overloaded
            | Self::StorageUnavailable
            | Self::SchedulingFailed => (503, "Service Unavailable"),
        }
    }

    pub fn detail(self) -> &'static str {
        match self {
            Self::Unauthorized => "Send a valid app key as `Authorization: Bearer <app key>`.",
            Self::Forbidden => "This app does not have the lead_scoring permission.",
            Self::RunNotFound => "This app has no run with that id.",
            Self::NotFound => "There is no such route. /openapi.json lists them.",
            Self::MethodNotAllowed => "This route does not take that method.",
            Self::RequestTimeout => "The body did not arrive in time. Nothing was stored.",
            Self::IdempotencyConflict => {
                "This request_id was already used with a different body. To score again, use a new UUID."
            }
            Self::PayloadTooLarge => "The body is larger than 1 MiB.",
            Self::ValidationFailed => "The request is not valid. See errors.",
            Self::InternalError => {
                "leadscore met a fault of its own. Retry with the same request_id and body."
            }
            Self::CallbackUnavailable => {
                "This app has no webhook mapping, so nothing was stored. The operator adds one to APP_WEBHOOKS."
            }
            Self::Overloaded => "There is no room now, and nothing was stored. Retry after Retry-After.",
            Self::StorageUnavailable => {
                "The database is unavailable. Retry with the same request_id and body."
            }
            Self::SchedulingFailed => {
                "The run was stored but could not start, and has failed. Use a new UUID."
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// Always `about:blank`: `error_code` tells the problems apart.
    pub r#type: String,
    pub title: String,
    pub status: u16,
    pub detail: String,
    pub error_code: ErrorCode,
    /// On `idempotency_conflict` and `scheduling_failed`: the run that holds this `request_id`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    /// On `validation_failed`: what to mend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<FieldError>,
}

impl From<ErrorCode> for Problem {
    fn from(error_code: ErrorCode) -> Self {
        let (status, title) = error_code.status();
        Self {
            r#type: "about:blank".into(),
            title: title.into(),
            status,
            detail: error_code.detail().into(),
            error_code,
            run_id: None,
            errors: Vec::new(),
        }
    }
}

impl Problem {
    pub fn invalid(errors: Vec<FieldError>) -> Self {
        Self { errors, ..ErrorCode::ValidationFailed.into() }
    }

    pub fn about_run(error_code: ErrorCode, run_id: RunId) -> Self {
        Self { run_id: Some(run_id), ..error_code.into() }
    }
}
