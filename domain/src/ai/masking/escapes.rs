//! Undoes the percent-encoding of links, in which forms pass contacts on: `?email=lan%40example.com`.

use std::ops::Range;

/// Folded text with its `%40` and the like decoded.
pub(super) struct Unescaped {
    pub(super) text: String,
    /// This maps each byte of `text`, and its end, to a place in the escaped text.
    places: Vec<usize>,
}

impl Unescaped {
    /// Returns `None` if the text has no escape.
    pub(super) fn of(escaped: &str) -> Option<Self> {
        escaped.match_indices('%').find_map(|(at, _)| escape_starting(&escaped[at..]))?;
        let (mut text, mut places, mut rest) = (String::new(), Vec::new(), escaped);
        while let Some(first) = rest.chars().next() {
            let (next, after) = escape_starting(rest).unwrap_or((first, &rest[first.len_utf8()..]));
            text.push(next);
            places.resize(text.len(), escaped.len() - rest.len());
            rest = after;
        }
        places.push(escaped.len());
        Some(Self { text, places })
    }

    pub(super) fn escaped_range(&self, range: Range<usize>) -> Range<usize> {
        self.places[range.start]..self.places[range.end]
    }
}

/// Returns the printable ASCII character that `text` starts with an escape of, and the text after it. A link inside a
/// link is escaped twice, which makes `%40` into `%2540`.
fn escape_starting(text: &str) -> Option<(char, &str)> {
    let mut code = text.strip_prefix('%')?;
    for _ in 0..2 {
        code = code.strip_prefix("25").unwrap_or(code);
    }
    let (code, after) = code.split_at_checked(2)?;
    let character = char::from(u8::from_str_radix(code, 16).ok()?);
    matches!(character, ' '..='~').then_some((character.to_ascii_lowercase(), after))
}
