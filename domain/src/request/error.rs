//! What is wrong with a request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One fault in a request. Its detail says what was expected, and never repeats what was sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("required" = ["pointer", "detail"]))]
pub struct FieldError {
    /// A JSON Pointer into the body, or `/<name>` for a query parameter.
    pub pointer: String,
    pub code: Fault,
    pub detail: String,
}

/// The kind of a fault. A code never changes its meaning, and later releases may add others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    InvalidJson,
    InvalidEncoding,
    Missing,
    UnknownField,
    LimitExceeded,
    ExpectedObject,
    ExpectedList,
    ExpectedText,
    ExpectedBoolean,
    InvalidNumber,
    InvalidTime,
    TimeOutOfRange,
    InvalidId,
    DuplicateId,
    IdMismatch,
    UnknownChoice,
    WeightsDoNotSum,
    InvalidCondition,
    UnknownRuleField,
    UnknownOperator,
    InvalidOperand,
    InvalidDecay,
    UnknownGroup,
    InvalidParameter,
    UnknownRun,
}
