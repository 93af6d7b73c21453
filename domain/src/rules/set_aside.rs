//! The texts of a field that are not read as they are written: placeholders, errors, wrapped values and whole lists.
//!
//! A rule that names one of them still matches it, so `eq "None"` finds the leads that have `None`.

use std::{cell::OnceCell, collections::HashSet, slice};

use smol_str::SmolStr;

use super::{Comparison, Test};
use crate::values::{json::Json, text};

#[derive(Default)]
pub struct SetAside {
    written: Vec<SmolStr>,
    /// One set has accents, and the other has none.
    folded: [OnceCell<HashSet<String>>; 2],
}

impl SetAside {
    pub fn push(&mut self, written: SmolStr) {
        self.written.push(written);
    }

    pub fn is_named_by(&self, comparison: &Comparison) -> bool {
        if self.written.is_empty() || !matches!(comparison.test, Test::Text(_) | Test::Mentions(_)) {
            return false;
        }
        let ignore_accents = comparison.options.ignore_accents;
        let fold = |text: &SmolStr| {
            let folded = text::fold(text);
            if ignore_accents { text::strip_accents(&folded) } else { folded }
        };
        let folded =
            self.folded[usize::from(ignore_accents)].get_or_init(|| self.written.iter().map(fold).collect());
        let named = if let Json::List(items) = &comparison.value {
            items
        } else {
            slice::from_ref(&comparison.value)
        };
        named.iter().any(|value| matches!(value, Json::Text(text) if folded.contains(&fold(text))))
    }
}
