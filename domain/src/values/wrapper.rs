//! The marks that an export puts around a value, so that a spreadsheet will leave it alone.

/// Returns trimmed text without the apostrophe of `'+84…`, the formula of `="090…"` or the `p:` of Facebook's phones.
pub fn unwrapped(text: &str) -> &str {
    match text.as_bytes() {
        [b'\'', b'+' | b'-' | b'=' | b'@' | b'0'..=b'9', ..] => &text[1..],
        [b'p', b':', b'+' | b'0'..=b'9', ..] => &text[2..],
        [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => text[2..text.len() - 1].trim(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exports_marks_are_taken_off() {
        assert_eq!(["'+8490", "p:+8490", "=\"090\"", "=\"\""].map(unwrapped), ["+8490", "+8490", "090", ""]);
        for text in ["'twas", "p: 5", "=\"a\"&\"b\"", "=\"", "'"] {
            assert_eq!(unwrapped(text), text);
        }
    }
}
