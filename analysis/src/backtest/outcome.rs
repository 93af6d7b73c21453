//! Reading whether a lead converted.

use domain::{rules::read_boolean, values::text};

pub struct OutcomeColumn {
    pub name: String,
    /// Folded. Where there are none, cells are booleans.
    positive: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the outcome \"{0}\" is neither yes nor no; name the value that means converted with --positive")]
pub struct UnreadableOutcome(String);

impl OutcomeColumn {
    pub fn new(name: &str, positive: &[String]) -> Self {
        Self { name: name.to_owned(), positive: positive.iter().map(|value| text::fold(value)).collect() }
    }

    /// A blank cell is no conversion, as a blank field is `false` to a rule.
    pub(super) fn read(&self, cell: &str) -> Result<bool, UnreadableOutcome> {
        let folded = text::fold(cell);
        if folded.is_empty() || !self.is_boolean() {
            return Ok(self.positive.contains(&folded));
        }
        read_boolean(&folded).ok_or_else(|| UnreadableOutcome(excerpt(cell)))
    }

    fn is_boolean(&self) -> bool {
        self.positive.is_empty()
    }

    pub(super) fn positive_values(&self) -> &[String] {
        &self.positive
    }
}

/// Enough of a cell to recognise it in a message.
pub(super) fn excerpt(cell: &str) -> String {
    let cell = cell.trim();
    cell.char_indices().nth(40).map_or_else(|| cell.to_owned(), |(end, _)| format!("{}…", &cell[..end]))
}
