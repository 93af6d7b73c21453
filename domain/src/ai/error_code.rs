//! The reasons for a fallback.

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
pub enum AiErrorCode {
    AiNotConfigured,
    AiVkeyMissing,
    AiAuthFailed,
    AiQuotaExceeded,
    AiRateLimited,
    AiContextTooLong,
    AiRequestRejected,
    AiTimeout,
    AiUnavailable,
    AiRefused,
    AiInvalidResponse,
}
