//! What the sender of a message wrote: its text without HTML markup and without the e-mails that it quotes.
//!
//! Each hidden byte is replaced by an invisible one, which [folding](crate::values::text::fold) drops. So a word that
//! a tag splits is whole again, and every position is still that of the original message.

mod history;
mod html;

use std::{borrow::Cow, iter, ops::Range};

pub struct OwnText<'a> {
    text: Cow<'a, str>,
    history: Vec<Range<usize>>,
}

impl<'a> OwnText<'a> {
    pub fn of(message: &'a str) -> Self {
        let text = hide(message.into(), html::find(message));
        let history = history::find(&text);
        let text = hide(text, history.iter().map(|range| Hidden { range: range.clone(), shown_as: "\n" }));
        Self { text, history }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns true if some of these bytes of the message quote an earlier e-mail.
    pub fn has_history_in(&self, bytes: &Range<usize>) -> bool {
        self.history.iter().any(|quoted| quoted.start < bytes.end && bytes.start < quoted.end)
    }
}

/// A part of a text, and what stands in its place. That is never longer than the part.
struct Hidden {
    range: Range<usize>,
    shown_as: &'static str,
}

/// `parts` are in order, and do not overlap.
fn hide(text: Cow<'_, str>, parts: impl IntoIterator<Item = Hidden>) -> Cow<'_, str> {
    let mut shown = String::new();
    for Hidden { range, shown_as } in parts {
        shown.push_str(&text[shown.len()..range.start]);
        shown.push_str(shown_as);
        shown.extend(iter::repeat_n('\0', range.len() - shown_as.len()));
    }
    if shown.is_empty() {
        return text;
    }
    shown.push_str(&text[shown.len()..]);
    shown.into()
}

#[cfg(test)]
mod tests;
