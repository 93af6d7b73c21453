//! The placeholders that a rule set adds to the usual ones, such as `Chưa phân loại`.

use std::collections::HashSet;

use crate::values::text;

#[derive(Clone, Default)]
pub struct BlankValues {
    as_sent: Vec<String>,
    folded: HashSet<String>,
}

impl BlankValues {
    pub(crate) fn new(as_sent: Vec<String>) -> Self {
        Self { folded: as_sent.iter().map(|value| text::fold(value)).collect(), as_sent }
    }

    pub fn as_sent(&self) -> &[String] {
        &self.as_sent
    }

    pub fn contains(&self, text: &str) -> bool {
        !self.folded.is_empty() && self.folded.contains(&text::fold(text))
    }
}
