//! Each `error_code`, with its status and its explanation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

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
    StudyNotFound,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    IdempotencyConflict,
    TooManyStudies,
    StudyNotOpen,
    StudyFull,
    StudyNotCompleted,
    PayloadTooLarge,
    UnsupportedMediaType,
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
            Self::RunNotFound | Self::StudyNotFound | Self::NotFound => (404, "Not Found"),
            Self::MethodNotAllowed => (405, "Method Not Allowed"),
            Self::RequestTimeout => (408, "Request Timeout"),
            Self::IdempotencyConflict
            | Self::TooManyStudies
            | Self::StudyNotOpen
            | Self::StudyFull
            | Self::StudyNotCompleted => (409, "Conflict"),
            Self::PayloadTooLarge => (413, "Content Too Large"),
            Self::UnsupportedMediaType => (415, "Unsupported Media Type"),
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
            Self::StudyNotFound => "This app has no study with that id.",
            Self::NotFound => "There is no such route. /openapi.json lists them.",
            Self::MethodNotAllowed => "This route does not take that method.",
            Self::RequestTimeout => "The body did not arrive in time. Nothing was stored.",
            Self::IdempotencyConflict => {
                "This request_id was already used with a different body. To score again, use a new UUID."
            }
            Self::TooManyStudies => {
                "This account has as many unfinished studies as it may. Wait for one to end, or delete one."
            }
            Self::StudyNotOpen => "This study has been started or has ended, so it takes no more leads.",
            Self::StudyFull => "The study has no room for these leads, so none of them was stored.",
            Self::StudyNotCompleted => "Only a completed study has a report. Read the study for its status.",
            Self::PayloadTooLarge => "The body is larger than 1 MiB.",
            Self::UnsupportedMediaType => {
                "The body is compressed. Send it as plain JSON, without Content-Encoding."
            }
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
