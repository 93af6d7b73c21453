//! What is wrong with a request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One fault in a request. Its detail says what was expected, and never repeats what was sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FieldError {
    /// A JSON Pointer into the body, or `/<name>` for a query parameter.
    pub pointer: String,
    pub detail: String,
}
